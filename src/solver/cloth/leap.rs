//! A pose that jumps is no motion. The cloth is carried over to it, as its skin is: `shaders/cloth/prepare/leap.wgsl`.

use glam::{Vec3, Vec3A};

use super::state::Cloth;
use crate::desc::{Key, Scope};
use crate::error::Result;
use crate::solver::Solver;
use crate::solver::records::{Flags, LeapRecord, ON_JOINTS};
use crate::solver::skeleton::{JointRows, Skeleton};

/// m/s. In the step of a teleport, a pose that goes faster is part of the jump. Hands and feet go this many times as
/// fast as what cloth hangs from.
const USUAL_SPEED: f32 = 2.0;
const LIMB_RATIO: f32 = 6.0;

/// The square of how far a point goes between two poses of its joint.
fn travel_squared(from: &JointRows, to: &JointRows, point: Vec3) -> f32 {
    (0..3).map(|row| (to[row] - from[row]).dot(point.extend(1.0)).powi(2)).sum()
}

/// Whether the turn between two poses has less than this cosine. A change of scale is no turn.
fn turns_past(from: &JointRows, to: &JointRows, cosine: f32) -> bool {
    let dot = |a: &JointRows, b: &JointRows| Vec3A::from_vec4(a[0] * b[0] + a[1] * b[1] + a[2] * b[2]).element_sum();
    3.0 * dot(from, to) < (1.0 + 2.0 * cosine - 1e-4) * (dot(from, from) * dot(to, to)).sqrt()
}

impl Cloth {
    /// Metres that its pose may move in a step of `dt` without that being a jump. `None` if there is no limit.
    fn leap_distance(&self, dt: f32) -> Option<f32> {
        let in_teleport = self.motion.is_teleported.then_some(USUAL_SPEED * dt * self.motion.target.scale.abs());
        in_teleport.into_iter().chain(self.setup.params.teleport_distance).reduce(f32::min)
    }

    fn sees_leap(&self, skeleton: &Skeleton, dt: f32) -> bool {
        let (distance, cosine) =
            (self.leap_distance(dt), self.setup.params.teleport_angle.map(|most| most.to_radians().cos()));
        let (from, to, scale) = (skeleton.last(), &skeleton.joints, self.motion.target.scale.abs());
        let goes_past = |&(joint, at): &(usize, Vec3), most: f32| {
            travel_squared(&from[joint], &to[joint], at) * scale * scale > most * most
        };
        let leaps = |probe: &(usize, Vec3)| {
            distance.is_some_and(|most| goes_past(probe, most))
                || cosine.is_some_and(|least| turns_past(&from[probe.0], &to[probe.0], least))
        };
        let on_joints = skeleton.colliders.records.iter().filter(|own| own.kind_and_space >> 8 == ON_JOINTS);
        let mut limbs = on_joints.map(|own| ((own.joints >> 16) as usize, own.end.b.truncate()));
        self.setup.shape.geometry.probes.iter().any(leaps)
            || self.motion.is_teleported && limbs.any(|limb| goes_past(&limb, LIMB_RATIO * USUAL_SPEED * dt * scale))
    }

    /// Call before [`fill_record`](Self::fill_record). Returns the pose that the cloth is carried over from in this step.
    pub(crate) fn take_leap(&mut self, dt: f32, record: &mut LeapRecord) -> Option<Vec<JointRows>> {
        // One that starts again from its pose has nothing to carry over.
        self.posed_in.take_if(|_| self.is_posed);
        if dt == 0.0 {
            return None;
        }
        let is_unseen = self.allocation.needs.is_posed_unseen();
        let distance = is_unseen.then(|| self.leap_distance(dt)).flatten();
        self.motion.is_teleported = false;
        if self.setup.params.paused {
            self.posed_in = self.posed_in.take().or(is_unseen.then(Vec::new));
            return None;
        }
        let former = self.posed_in.take().filter(|pose| is_unseen || !pose.is_empty());
        if former.is_some() {
            self.pending |= Flags::LEAPS | Flags::JUMPED | Flags::WAKE | Flags::MAY_OVERLAP;
            self.pending |= if is_unseen { Flags::empty() } else { Flags::NEW_ANIMATED_POSE | Flags::FORGETS };
            self.history = None;
            self.delivered = None;
        } else if let Some(distance) = distance {
            // Only the GPU can see how far the pose goes.
            (self.pending, record.least_distance) = (self.pending | Flags::LEAPS, distance);
        }
        former.filter(|_| !is_unseen)
    }
}

impl Solver {
    /// Makes the joints that were last set a jump, for all that the skeleton poses.
    pub(crate) fn leap(&mut self, key: Key) -> Result<()> {
        let skeleton = self.skeletons.get_mut(key)?;
        for &wearer in &skeleton.wearers {
            self.cloths.get_mut(wearer)?.posed_in.get_or_insert_with(|| skeleton.last().to_vec());
        }
        skeleton.jump();
        Ok(())
    }

    /// Finds the skeletons that jump in a step of `dt`, and the paused cloths that one leaves behind.
    pub(in crate::solver) fn find_leaps(&mut self, dt: f32) -> Result<()> {
        let mut leaping = Vec::new();
        let stirred = self.stirred.iter().filter_map(|scope| match scope {
            Scope::Skeleton(id) => self.skeletons.get(id.0).ok(),
            _ => None,
        });
        for skeleton in stirred.filter(|skeleton| skeleton.moved && dt > 0.0) {
            for &wearer in &skeleton.wearers {
                let cloth = self.cloths.get_mut(wearer)?;
                if cloth.setup.is_plain {
                    continue;
                } else if cloth.setup.params.paused {
                    cloth.posed_in.get_or_insert_with(|| skeleton.last().to_vec());
                } else if cloth.sees_leap(skeleton, dt) {
                    leaping.extend(cloth.setup.skin.skeleton());
                }
            }
        }
        leaping.dedup();
        leaping.into_iter().try_for_each(|skeleton| self.leap(skeleton))
    }
}
