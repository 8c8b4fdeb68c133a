use crate::cart::Cart;

pub async fn checkout(shop: &Shop, cart: &Cart) -> Result<Receipt, PayError> {
    let stock = shop.stock.lock().await;
    let reservation = stock.reserve(&cart.lines)?;
    drop(stock);

    let receipt = cart.pay(shop).await?;
    reservation.commit();
    Ok(receipt)
}
