//! Greedy graph colouring: constraints of one colour share no particle, so they can be solved at once.

use crate::cook::constraints::Constraint;

/// Splits constraints, given family by family, into colours. `taken` has a zero for each particle, and is left so.
pub(crate) fn colour<C: Constraint>(constraints: &[C], taken: &mut [u64]) -> Vec<Vec<C>> {
    let mut colours: Vec<Vec<C>> = Vec::new();
    for family in constraints.chunk_by(|a, b| a.family() == b.family()) {
        let mut waiting = colour_round(family, taken, &mut colours);
        while !waiting.is_empty() {
            waiting = colour_round(&waiting, taken, &mut colours);
        }
    }
    colours
}

/// Adds up to 64 colours, and returns the constraints that found none free.
fn colour_round<C: Constraint>(constraints: &[C], taken: &mut [u64], colours: &mut Vec<Vec<C>>) -> Vec<C> {
    let (first, mut waiting) = (colours.len(), Vec::new());
    for constraint in constraints {
        let free =
            constraint.particles().iter().fold(0, |mask, &at| mask | taken[at as usize]).trailing_ones() as usize;
        if free == 64 {
            waiting.push(*constraint);
            continue;
        }
        constraint.particles().iter().for_each(|&at| taken[at as usize] |= 1 << free);
        if first + free == colours.len() {
            colours.push(Vec::new());
        }
        colours[first + free].push(*constraint);
    }
    constraints.iter().flat_map(C::particles).for_each(|&at| taken[at as usize] = 0);
    waiting
}
