//! Greedy graph colouring: elements of one colour share no particle, so they can be solved at once.

use crate::cook::constraints::Element;

/// Splits elements, given family by family, into colours. `taken` has a zero for each particle, and is left so.
pub(crate) fn colour<E: Element>(elements: &[E], taken: &mut [u64]) -> Vec<Vec<E>> {
    let mut colours: Vec<Vec<E>> = Vec::new();
    for family in elements.chunk_by(|a, b| a.family() == b.family()) {
        let mut waiting = colour_round(family, taken, &mut colours);
        while !waiting.is_empty() {
            waiting = colour_round(&waiting, taken, &mut colours);
        }
    }
    colours
}

/// Adds up to 64 colours, and returns the elements that found none free.
fn colour_round<E: Element>(elements: &[E], taken: &mut [u64], colours: &mut Vec<Vec<E>>) -> Vec<E> {
    let (first, mut waiting) = (colours.len(), Vec::new());
    for element in elements {
        let free = element.particles().iter().fold(0, |mask, &at| mask | taken[at as usize]).trailing_ones() as usize;
        if free == 64 {
            waiting.push(*element);
            continue;
        }
        element.particles().iter().for_each(|&at| taken[at as usize] |= 1 << free);
        if first + free == colours.len() {
            colours.push(Vec::new());
        }
        colours[first + free].push(*element);
    }
    elements.iter().flat_map(E::particles).for_each(|&at| taken[at as usize] = 0);
    waiting
}
