//! The library's parameters, as types that Bevy can reflect.

use bevy::prelude::*;

/// Declares a reflected twin of one of the library's structs, with its defaults.
macro_rules! twin {
    ($(#[$attribute:meta])* $name:ident { $($field:ident: $type:ty),* $(,)? }) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq, Reflect)]
        #[reflect(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct $name {$(
            #[doc = concat!("See [`drapery::", stringify!($name), "::", stringify!($field), "`].")]
            pub $field: $type,
        )*}

        impl Default for $name {
            fn default() -> Self {
                drapery::$name::default().into()
            }
        }

        impl From<drapery::$name> for $name {
            fn from(library: drapery::$name) -> Self {
                Self { $($field: library.$field.into()),* }
            }
        }

        impl From<$name> for drapery::$name {
            fn from(own: $name) -> Self {
                let mut library = Self::default();
                $(library.$field = own.$field.into();)*
                library
            }
        }
    };
}

/// The same for an enum. What the twin lacks becomes its first variant.
macro_rules! twin_choice {
    ($(#[$attribute:meta])* $name:ident { $first:ident, $($variant:ident),* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
        #[non_exhaustive]
        pub enum $name {
            #[doc = concat!("See [`drapery::", stringify!($name), "::", stringify!($first), "`].")]
            $first,
            $(#[doc = concat!("See [`drapery::", stringify!($name), "::", stringify!($variant), "`].")] $variant,)*
        }

        impl From<drapery::$name> for $name {
            fn from(library: drapery::$name) -> Self {
                match library {
                    $(drapery::$name::$variant => Self::$variant,)*
                    _ => Self::$first,
                }
            }
        }

        impl From<$name> for drapery::$name {
            fn from(own: $name) -> Self {
                match own {
                    $name::$first => Self::$first,
                    $($name::$variant => Self::$variant,)*
                }
            }
        }
    };
}

twin_choice! {
    /// The constraints that stand for a fabric.
    Model { Auto, Links, Woven }
}

twin_choice! {
    /// How a cloth collides with itself.
    SelfCollision { Off, Particles, Surfaces }
}

twin! {
    /// Collision layers, a bit for each.
    Filter { category: u32, mask: u32 }
}

twin! {
    /// What a cloth is made of.
    Fabric {
        density: f32,
        warp: f32,
        weft: f32,
        shear: f32,
        bending: f32,
        viscosity: f32,
        bending_viscosity: f32,
        strain_limit: f32,
        drag: f32,
        lift: Option<f32>,
    }
}

twin! {
    /// What can change while a cloth runs.
    ClothParams {
        fabric: Fabric,
        model: Model,
        frequency: Option<f32>,
        real_time: bool,
        iterations: u32,
        self_collision: SelfCollision,
        filter: Filter,
        rest_scale: f32,
        pressure: f32,
        damping: f32,
        thickness: f32,
        friction: Option<f32>,
        tethers: bool,
        virtual_particles: bool,
        continuous_collision: bool,
        cloth_distance: Option<f32>,
        cloth_friction: f32,
        layer: u32,
        gravity_scale: f32,
        acceleration: Vec3,
        random_acceleration: Vec3,
        seed: u32,
        initial_velocity: Vec3,
        teleport_distance: Option<f32>,
        teleport_angle: Option<f32>,
        sleep_speed: Option<f32>,
        paused: bool,
    }
}
