use crate::price::{self, Cents};

pub struct Line {
    pub unit_price: Cents,
    pub quantity: u64,
}

pub struct Cart {
    pub customer: CustomerId,
    pub lines: Vec<Line>,
    pub coupon_code: Option<String>,
}

impl Cart {
    pub async fn pay(&self, shop: &Shop) -> Result<Receipt, PayError> {
        let Some(code) = &self.coupon_code else {
            return shop.payments.charge(self.customer, price::total(&self.lines, 0)).await;
        };
        let coupon = shop.coupons.get(code).await?;
        if coupon.used || coupon.has_expired(shop.clock.now()) {
            return Err(PayError::CouponSpent);
        }
        let total = price::total(&self.lines, coupon.percent_off());
        let receipt = shop.payments.charge(self.customer, total).await?;
        shop.coupons.mark_used(code).await?;
        Ok(receipt)
    }
}
