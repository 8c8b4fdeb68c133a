use crate::cart::Line;

pub type Cents = u64;

pub fn total(lines: &[Line], percent_off: u64) -> Cents {
    let percent_to_pay = 100 - percent_off;
    lines.iter().map(|line| line.unit_price * percent_to_pay / 100 * line.quantity).sum()
}
