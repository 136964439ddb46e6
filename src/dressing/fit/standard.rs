//! The person that a garment is taken to be made for: 1.7 m tall, on y = 0, facing +Z, with the left hand at +X. Every
//! wearer is scaled and turned to stand like that, so lengths in this folder are metres on this person.

/// Heights: of joints, and of places on the skin.
pub(super) const ANKLE: f32 = 0.08;
pub(super) const CROTCH: f32 = 0.78;
pub(super) const HIP: f32 = 0.89;
pub(super) const WAIST: f32 = 1.04;
pub(super) const SHOULDER: f32 = 1.37;
pub(super) const SHOULDER_TOP: f32 = 1.42;
/// From the shoulder to the wrist.
pub(super) const ARM: f32 = 0.52;
/// Girths of the body.
pub(super) const CHEST_GIRTH: f32 = 0.92;
pub(super) const HIP_GIRTH: f32 = 0.97;
/// Of a usual garment: its girth at the chest and at the waistband, and the length of a cape.
pub(super) const TOP_GIRTH: f32 = 1.0;
pub(super) const WAISTBAND_GIRTH: f32 = 0.78;
pub(super) const CAPE_LENGTH: f32 = 0.9;

/// The unit that is nearest to some number of metres, with its name.
pub(super) fn nearest_unit(metres: f32) -> (f32, &'static str) {
    let units =
        [(1.0, "metres"), (0.1, "decimetres"), (0.0254, "inches"), (0.01, "centimetres"), (0.001, "millimetres")];
    let miss = |unit: &(f32, &str)| (unit.0 / metres).ln().abs();
    units.into_iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(units[0])
}
