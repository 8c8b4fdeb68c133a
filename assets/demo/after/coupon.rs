pub struct Coupon {
    percent: u64,
    /// The last day on which it is valid. Dates are UTC throughout the shop.
    pub last_day: Date,
    pub used: bool,
}

impl Coupon {
    pub fn percent_off(&self) -> u64 {
        self.percent.min(100)
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        now.utc_date() > self.last_day
    }
}
