use crate::price::{self, Cents};

pub struct Line {
    pub unit_price: Cents,
    pub quantity: u64,
}

pub struct Cart {
    pub customer: CustomerId,
    pub lines: Vec<Line>,
}

impl Cart {
    pub async fn pay(&self, shop: &Shop) -> Result<Receipt, PayError> {
        let total = price::total(&self.lines);
        shop.payments.charge(self.customer, total).await
    }
}
