//! Materials in SI units.

use crate::desc::environment::EARTH_GRAVITY;
use crate::desc::table::parameters;

/// Seconds. It stands for yarns that rub on each other, and stills a swinging fold within a few seconds.
const YARN_FRICTION: f32 = 0.02;

parameters! {
    /// What a cloth is made of. An infinite stiffness is rigid; zero does not resist.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Fabric {
        /// Mass per area.
        density: f32 ["kg/m²"] = Self::COTTON.density => { valid: 1e-4..=1e4, slider: 0.01..=2.0 };
        /// Stiffness along the grain. Links have one stiffness, the geometric mean of this and the weft's.
        warp: f32 ["N/m"] = Self::COTTON.warp => {
            called: Some("the warp stretch"), valid: 0.0..=f32::INFINITY, slider: 1.0..=1e5,
        };
        /// Stiffness across the grain.
        weft: f32 ["N/m"] = Self::COTTON.weft => {
            called: Some("the weft stretch"), valid: 0.0..=f32::INFINITY, slider: 1.0..=1e5,
        };
        /// Stiffness against a change of the angle between the two.
        shear: f32 ["N/m"] = Self::COTTON.shear => { valid: 0.0..=f32::INFINITY, slider: 0.1..=1e4 };
        /// Bending rigidity.
        bending: f32 ["N·m"] = Self::COTTON.bending => { valid: 0.0..=f32::INFINITY, slider: 1e-7..=1e-2 };
        /// Internal damping: a dashpot of this times each stiffness. Links have none.
        viscosity: f32 ["s"] = Self::COTTON.viscosity => { valid: 0.0..=10.0, slider: 0.0..=0.01 };
        /// The same for bending alone, on top of that.
        bending_viscosity: f32 ["s"] = Self::COTTON.bending_viscosity => { valid: 0.0..=10.0, slider: 0.0..=0.1 };
        /// The strain past which a yarn of woven cloth is rigid.
        strain_limit: f32 = Self::COTTON.strain_limit => { valid: 0.0..=f32::INFINITY };
        /// Drag coefficient of the sheet, face on to the air.
        drag: f32 = Self::COTTON.drag => { valid: 0.0..=100.0, slider: 0.0..=4.0 };
        /// Lift coefficient. `None` is the same as the drag's, as for a flat plate, which the air presses square on.
        lift: Option<f32> = Self::COTTON.lift => { valid: 0.0..=100.0, slider: 0.0..=4.0, when_on: 1.17 };
    }
}

// docs/fabrics.md gives the source of each figure, and marks the estimates.
impl Fabric {
    /// Plain shirt cotton.
    pub const COTTON: Self = Self::woven(0.150, [10350.0, 3950.0], 65.0, 14e-6, 0.061);
    /// Light silk.
    pub const SILK: Self = Self::woven(0.083, [1790.0, 774.0], 15.0, 1.8e-6, 0.06);
    /// Plain wool.
    pub const WOOL: Self = Self::woven(0.235, [12400.0, 4630.0], 24.0, 12e-6, 0.085);
    /// 11 oz denim.
    pub const DENIM: Self = Self::woven(0.324, [1014.0, 205.0], 26.7, 80e-6, 0.06);
    /// T-shirt knit.
    pub const JERSEY: Self = Self::woven(0.187, [34.5, 16.6], 18.4, 4.6e-6, 0.5);
    /// Cotton rib knit with spandex.
    pub const RIB_KNIT: Self = Self::woven(0.276, [65.2, 42.9], 41.6, 9.7e-6, 0.6);
    /// Nylon with spandex.
    pub const SWIMWEAR: Self = Self::woven(0.204, [104.6, 48.0], 30.4, 14e-6, 1.0);
    /// Polyester tablecloth.
    pub const POLYESTER: Self = Self::woven(0.128, [2027.0, 2002.0], 9.6, 10e-6, 0.065);
    /// Canvas.
    pub const CANVAS: Self = Self::woven(0.294, [10500.0, 2840.0], 1065.0, 60e-6, 0.05);
    /// Jacket leather.
    pub const LEATHER: Self = Self::woven(0.7, [5000.0; 2], 1800.0, 600e-6, 0.15);

    /// Every preset, by the name that scene files use.
    pub const PRESETS: &[(&str, Self)] = &[
        ("cotton", Self::COTTON),
        ("silk", Self::SILK),
        ("wool", Self::WOOL),
        ("denim", Self::DENIM),
        ("jersey", Self::JERSEY),
        ("rib-knit", Self::RIB_KNIT),
        ("swimwear", Self::SWIMWEAR),
        ("polyester", Self::POLYESTER),
        ("canvas", Self::CANVAS),
        ("leather", Self::LEATHER),
    ];

    /// A fabric from kg/m², N/m both ways, N/m and N·m, with no strain limit or viscosity, and the drag of a flat plate.
    pub const fn new(density: f32, stretch: f32, shear: f32, bending: f32) -> Self {
        Self { bending_viscosity: 0.0, ..Self::woven(density, [stretch; 2], shear, bending, f32::INFINITY) }
    }

    const fn woven(density: f32, [warp, weft]: [f32; 2], shear: f32, bending: f32, strain_limit: f32) -> Self {
        Self {
            density,
            warp,
            weft,
            shear,
            bending,
            viscosity: 0.0,
            bending_viscosity: YARN_FRICTION,
            strain_limit,
            drag: 1.17,
            lift: None,
        }
    }

    /// The stiffness that links have, N/m.
    pub fn stretch(&self) -> f32 {
        if self.warp.min(self.weft) == 0.0 { 0.0 } else { (f64::from(self.warp) * f64::from(self.weft)).sqrt() as f32 }
    }

    /// Half the overhang that droops by 41.5° on Earth, m.
    pub(crate) fn bending_length(&self) -> f32 {
        (self.bending / (self.density * EARTH_GRAVITY)).cbrt()
    }

    /// The larger of the two coefficients.
    pub(crate) fn air_coefficient(&self) -> f32 {
        self.drag.max(self.lift.unwrap_or(0.0))
    }
}
