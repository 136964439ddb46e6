//! Structs that the host and the shaders share.

use glam::{Quat, UVec3, Vec2, Vec3, Vec4};

/// Declares a struct that is uploaded as it lies in memory. With `as "Name"`, its WGSL twin is printed from it. WGSL pads
/// the end of a struct by itself, so a field called `padding` is left out there.
macro_rules! record {
    ($(#[$meta:meta])* struct $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        pub(crate) struct $name { $($(#[$field_meta])* pub $field: $type,)* }

        #[cfg(test)]
        #[allow(dead_code, reason = "some records are only stored, and have no twin")]
        impl $name {
            pub(crate) const LAYOUT: $crate::gpu::RecordLayout =
                (size_of::<Self>(), &[$((stringify!($field), std::mem::offset_of!(Self, $field)),)*]);
        }
    };
    ($(#[$meta:meta])* struct $name:ident as $twin:literal { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* }) => {
        $crate::gpu::record! { $(#[$meta])* struct $name { $($(#[$field_meta])* $field: $type,)* } }

        impl $crate::gpu::Wgsl for $name {
            fn name() -> String {
                $twin.into()
            }

            fn declare(twins: &mut Vec<$crate::gpu::Twin>) {
                $(<$type as $crate::gpu::Wgsl>::declare(twins);)*
                let fields = vec![$((stringify!($field).into(), <$type as $crate::gpu::Wgsl>::name()),)*];
                let twin = $crate::gpu::Twin::new($twin, fields);
                twins.push($crate::gpu::Twin { #[cfg(test)] layout: Some(Self::LAYOUT), ..twin });
            }
        }
    };
}
pub(crate) use record;

/// A record's size, and the name and offset of each field.
#[cfg(test)]
pub(crate) type RecordLayout = (usize, &'static [(&'static str, usize)]);

/// A struct in WGSL.
pub(crate) struct Twin {
    pub name: &'static str,
    /// Each field's name and type.
    pub fields: Vec<(String, String)>,
    #[cfg(test)]
    pub layout: Option<RecordLayout>,
}

impl Twin {
    pub fn new(name: &'static str, mut fields: Vec<(String, String)>) -> Self {
        fields.retain(|(field, _)| field != "padding");
        Self {
            name,
            fields,
            #[cfg(test)]
            layout: None,
        }
    }
}

impl std::fmt::Display for Twin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        writeln!(formatter, "struct {} {{", self.name)?;
        self.fields.iter().try_for_each(|(field, kind)| writeln!(formatter, "    {field}: {kind},"))?;
        writeln!(formatter, "}}")
    }
}

/// A type that a record's field can have.
pub(crate) trait Wgsl {
    fn name() -> String;

    /// Adds the structs that it is made of, and then itself if it is one.
    fn declare(_: &mut Vec<Twin>) {}
}

macro_rules! built_in {
    ($($type:ty => $name:literal),*) => {
        $(impl Wgsl for $type {
            fn name() -> String {
                $name.into()
            }
        })*
    };
}

built_in!(f32 => "f32", u32 => "u32", i32 => "i32", Vec2 => "vec2f", Vec3 => "vec3f", UVec3 => "vec3u", Vec4 => "vec4f", Quat => "vec4f");

impl<T: Wgsl, const N: usize> Wgsl for [T; N] {
    fn name() -> String {
        format!("array<{}, {N}>", T::name())
    }
}
