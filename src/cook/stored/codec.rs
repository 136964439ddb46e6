//! Values as little-endian bytes. A list is its length as a `u32` and then its items, an option a list of none or one,
//! and a struct its fields in the order that `codec!` names them.

use glam::{Vec2, Vec3, Vec4};

pub(crate) trait Codec: Sized {
    fn put(&self, out: &mut Vec<u8>);
    /// From the front of the bytes. `None` if they are cut short, or hold no such value.
    fn take(bytes: &mut &[u8]) -> Option<Self>;

    fn put_all(all: &[Self], out: &mut Vec<u8>) {
        all.iter().for_each(|own| own.put(out));
    }

    fn take_all(count: usize, bytes: &mut &[u8]) -> Option<Vec<Self>> {
        // Each takes a byte at least, so a false count reserves little.
        let mut all = Vec::with_capacity((count <= bytes.len()).then_some(count)?.min(1 << 20));
        (0..count).try_for_each(|_| Self::take(bytes).map(|own| all.push(own))).map(|()| all)
    }
}

/// For types that are stored as they lie in memory, whose lists are one copy.
macro_rules! plain {
    ($($type:ty),*) => {$(
        impl $crate::cook::Codec for $type {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(bytemuck::bytes_of(self));
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                bytes.split_off(..size_of::<Self>()).map(bytemuck::pod_read_unaligned)
            }

            fn put_all(all: &[Self], out: &mut Vec<u8>) {
                out.extend_from_slice(bytemuck::cast_slice(all));
            }

            fn take_all(count: usize, bytes: &mut &[u8]) -> Option<Vec<Self>> {
                let own = bytes.split_off(..count.checked_mul(size_of::<Self>())?)?;
                Some(own.as_chunks::<{ size_of::<$type>() }>().0.iter().map(|&own| bytemuck::cast(own)).collect())
            }
        }
    )*};
}
pub(crate) use plain;

/// For a struct, by its fields. Any others have the values after `..`.
macro_rules! codec {
    ($type:ty { $($field:ident),* $(, .. $rest:expr)? $(,)? }) => {
        impl $crate::cook::Codec for $type {
            fn put(&self, out: &mut Vec<u8>) {
                $($crate::cook::Codec::put(&self.$field, out);)*
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: $crate::cook::Codec::take(bytes)?,)* $(..$rest)? })
            }
        }
    };
}
pub(crate) use codec;

plain!(u8, u16, u32, f32, Vec2, Vec3, Vec4, [u32; 2], [u32; 4], [f32; 2], [f32; 4]);

impl Codec for bool {
    fn put(&self, out: &mut Vec<u8>) {
        u8::from(*self).put(out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        u8::take(bytes)?.try_into().ok()
    }
}

impl Codec for usize {
    fn put(&self, out: &mut Vec<u8>) {
        u32::try_from(*self).unwrap_or(u32::MAX).put(out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        u32::take(bytes)?.try_into().ok()
    }
}

impl<T: Codec> Codec for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.len().put(out);
        T::put_all(self, out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        T::take_all(usize::take(bytes)?, bytes)
    }
}

impl<T: Codec> Codec for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.as_slice().len().put(out);
        T::put_all(self.as_slice(), out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        if u32::take(bytes)?.try_into().ok()? { T::take(bytes).map(Some) } else { Some(None) }
    }
}

impl<A: Codec, B: Codec> Codec for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        A::take(bytes).and_then(|first| Some((first, B::take(bytes)?)))
    }
}

impl Codec for String {
    fn put(&self, out: &mut Vec<u8>) {
        self.as_bytes().to_vec().put(out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Self::from_utf8(Vec::take(bytes)?).ok()
    }
}
