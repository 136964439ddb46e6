//! Splits the motion of a cloth's transform into the part that the cloth feels, and the part that merely carries it.

use glam::{Quat, Vec3};

use crate::desc::ClothParams;
use crate::solver::records::{Flags, MotionRecord};
use crate::transform::Transform;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Motion {
    /// Where the next step should end.
    pub target: Transform,
    /// Where it starts: `last`, unless the cloth was teleported since.
    pub start: Transform,
    /// Where the last step ended.
    pub last: Transform,
    /// In the last step, m/s and rad/s.
    pub velocity: Vec3,
    pub spin: Vec3,
    /// Since time last passed.
    pub is_teleported: bool,
    /// m/s that every particle gains in the next step.
    pub kick: Vec3,
}

/// The rotation that takes `from` to `to`; exactly none if they are equal.
fn turn_between(from: Quat, to: Quat) -> Quat {
    let turn = (to * from.conjugate()).normalize();
    if from == to {
        Quat::IDENTITY
    } else if turn.w < 0.0 {
        -turn
    } else {
        turn
    }
}

fn is_teleport(travel: Vec3, turn: Vec3, params: &ClothParams) -> bool {
    params.teleport_distance.is_some_and(|distance| travel.length() > distance)
        || params.teleport_angle.is_some_and(|angle| turn.length() > angle.to_radians())
}

impl Motion {
    /// Whether the next step's move is too far to be motion.
    pub fn outruns(&self, params: &ClothParams) -> bool {
        let turn = turn_between(self.start.rotation, self.target.rotation).to_scaled_axis();
        is_teleport(self.target.translation - self.start.translation, turn, params)
    }

    pub fn at_rest(transform: Transform) -> Self {
        Self {
            target: transform,
            start: transform,
            last: transform,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            is_teleported: false,
            kick: Vec3::ZERO,
        }
    }

    /// Fills in the record's frame for a step of `dt` seconds, of which the cloth lives through `simulated`.
    pub fn advance(&mut self, dt: f32, simulated: f32, params: &ClothParams, record: &mut MotionRecord) -> Flags {
        let (last, start) = (self.last, self.start);
        let end = if dt > 0.0 { self.target } else { start };
        let (travel, turn) =
            (end.translation - start.translation, turn_between(start.rotation, end.rotation).to_scaled_axis());
        let leaps = simulated == 0.0 || is_teleport(travel, turn, params);
        let jump = turn_between(last.rotation, if leaps { end.rotation } else { start.rotation });
        let (felt, was_velocity) = (params.world_acceleration_scale, self.velocity);
        // A leap says nothing about speed, so the motion before it goes on.
        (self.velocity, self.spin) =
            if leaps { (jump * self.velocity, jump * self.spin) } else { (travel / dt, turn / dt) };
        (self.last, self.start) = (end, end);

        let whole = !leaps && simulated == dt;
        record.frame_velocity = self.velocity * felt.linear;
        record.frame_spin = self.spin * felt.angular;
        record.start_offset = if whole { -travel * felt.linear } else { -record.frame_velocity * simulated };
        let start_rotation = match whole && felt.angular == 1.0 {
            true => start.rotation,
            false => Quat::from_scaled_axis(-record.frame_spin * simulated) * end.rotation,
        };
        let shift = turn_between(last.rotation, start_rotation);
        (record.rotation, record.start_rotation) = (end.rotation, start_rotation);
        (record.origin, record.last_origin, record.scale) = (end.translation, last.translation, end.scale);
        (record.shift_rotation, record.shift_scale) = (shift, end.scale / last.scale);
        // The shift turns whole velocities, but the share that is the frame's own travel turns only with a jump.
        record.velocity = (jump * was_velocity - shift * was_velocity * record.shift_scale) * felt.linear;
        if simulated > 0.0 {
            record.velocity += std::mem::take(&mut self.kick);
        }

        let mut flags = Flags::empty();
        flags.set(Flags::WAKE, end != last || start != last);
        flags.set(Flags::JUMPED, leaps || start != last || end.scale != last.scale);
        flags.set(Flags::TURNED, shift != Quat::IDENTITY || record.shift_scale != 1.0);
        flags.set(Flags::SHIFTED, flags.contains(Flags::TURNED) || record.velocity != Vec3::ZERO);
        flags
    }
}

/// Counts the ticks of a fixed rate in `dt` seconds, and keeps the seconds since the last.
pub(crate) fn advance_ticks(since: &mut f32, dt: f32, rate: f32) -> u32 {
    // Of a tick. Rounding in the frame time must not move one into the next step.
    const SLACK: f32 = 2e-3;
    let due = (*since + dt) * rate;
    let ticks = if dt > 0.0 { (due + SLACK) as u32 } else { 0 };
    let left = due - ticks as f32;
    *since = if left < SLACK && ticks > 0 { 0.0 } else { left / rate };
    ticks
}
