//! One binding's worth of each pool. Buffers are bound by lifetime, so a new feature needs no new binding.

use std::collections::HashMap;

use glam::Vec4;
use wgpu::BufferUsages as Usage;

use super::jobs::JobDispatch;
use super::lease::{Lease, Needs};
use super::records::{ClothRecord, NUMBER_COUNT};
use super::region::Store;
use super::schedule::{Batch, Phase};
use crate::cook::Block;
use crate::desc::Key;
use crate::error::{Error, Result, check_limit};
use crate::gpu::{self, Belt, Pool, Span, Transfer};
use crate::mesh::Vertex;

/// A dispatch has a row of workgroups for each cloth, and WebGPU guarantees 65,535 rows.
const MAX_CLOTHS: u32 = 65_535;
/// Elements of `inputs` that belong to no cloth: the default pattern of virtual particles.
const SHARED_INPUTS: u32 = 4;

pub(crate) struct Page {
    topology: Pool,
    pub cloths: Pool,
    pub inputs: Pool,
    pub state: Pool,
    pub scratch: Pool,
    pub output: Pool,
    pub counters: Pool,
    pub carried: Pool,
    pub belt: Belt,
    pub batches: Vec<Batch>,
    /// The cloths that are only skinned, and so are in no batch.
    pub plain: Vec<Key>,
    /// In this step.
    pub attachment_passes: u32,
    pub jobs: Vec<JobDispatch>,
    /// Elements of `inputs` that the jobs of the next step may take, beyond those of the leases.
    pub job_inputs: u32,
    /// Where each block is, and how many leases hold it.
    blocks: HashMap<u64, (Span, u32)>,
    cloth_count: u32,
    record_count: u32,
    input_count: u32,
    worn: HashMap<Key, Worn>,
    /// With the output, and with what is carried in its place.
    bound: [Option<(Vec<wgpu::Buffer>, wgpu::BindGroup)>; 2],
}

/// What the cloths of a page that wear one skeleton share of its inputs.
#[derive(Clone, Copy, Default)]
struct Worn {
    cloths: u32,
    /// The most that one of them has asked for.
    each: u32,
}

impl Worn {
    /// Some step may need a third or fourth pose, for a cloth that was reset or paused while another ran on.
    fn inputs(self) -> u32 {
        self.each * self.cloths.min(3)
    }
}

fn too_large(pool: &Pool, length: u32) -> Error {
    let fix = "use a proxy or a smaller mesh, or request the device with `Solver::limits`";
    Error::TooLarge {
        what: "bytes in one GPU buffer",
        needed: pool.bytes(length),
        limit: pool.bytes(pool.limit()),
        fix,
    }
}

impl Page {
    pub fn new(device: &wgpu::Device) -> Self {
        let pool = |label, stride| Pool::new(device, label, stride, Usage::empty());
        Self {
            topology: pool("drapery.topology", size_of::<[u32; 2]>()),
            cloths: pool("drapery.cloths", size_of::<ClothRecord>()),
            inputs: pool("drapery.inputs", size_of::<Vec4>()),
            state: pool("drapery.state", size_of::<Vec4>()),
            scratch: pool("drapery.scratch", size_of::<Vec4>()),
            output: Pool::new(device, "drapery.vertices", size_of::<Vertex>(), Usage::VERTEX),
            counters: pool("drapery.counters", size_of::<i32>()),
            carried: pool("drapery.carried", size_of::<[u32; 2]>()),
            belt: Belt::default(),
            batches: Vec::new(),
            plain: Vec::new(),
            attachment_passes: 0,
            jobs: Vec::new(),
            job_inputs: 0,
            record_count: 0,
            worn: HashMap::new(),
            blocks: HashMap::new(),
            cloth_count: 0,
            input_count: 0,
            bound: [None, None],
        }
    }

    /// In the order of their bindings.
    fn pools(&self, for_output: bool) -> [&Pool; 7] {
        let shared = if for_output { &self.output } else { &self.carried };
        [&self.topology, &self.cloths, &self.inputs, &self.state, &self.scratch, shared, &self.counters]
    }

    fn pool_of(&mut self, store: Store) -> &mut Pool {
        match store {
            Store::Output => &mut self.output,
            Store::State | Store::AnimatedPose => &mut self.state,
            Store::Carried => &mut self.carried,
            Store::Scratch => &mut self.scratch,
            Store::Counters => &mut self.counters,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.pools(true).into_iter().chain([&self.carried]).map(|pool| pool.buffer().size()).sum::<u64>()
            + self.belt.bytes()
    }

    pub fn is_empty(&self) -> bool {
        self.cloth_count == 0
    }

    pub fn block_at(&self, block: &Block) -> u32 {
        self.blocks.get(&block.id).map_or(0, |(span, _)| span.start)
    }

    /// Whether a new cloth would leave room for the present ones to gain features.
    pub fn has_room(&self, needs: &Needs) -> bool {
        let new_blocks = needs.blocks.iter().filter(|block| !self.blocks.contains_key(&block.id));
        let length = |store: Store| needs.lengths[store as usize];
        self.cloth_count < MAX_CLOTHS.min(self.cloths.limit() - 1) / 4 * 3
            && self.batches.len() < NUMBER_COUNT as usize / 2
            && self.topology.has_room(new_blocks.map(|block| block.end()).sum())
            && self.state.has_room(length(Store::State) + length(Store::AnimatedPose))
            && self.carried.has_room(length(Store::Carried))
            && self.scratch.has_room(length(Store::Scratch))
            && self.counters.has_room(length(Store::Counters))
            && self.output.has_room(length(Store::Output))
            && self.inputs.has_room(2 * (self.input_count + needs.inputs + needs.worn.map_or(0, |worn| worn.1)))
    }

    /// A span of state that belongs to no lease.
    pub fn allocate_state(&mut self, device: &wgpu::Device, contents: &[u8]) -> Result<Span> {
        let length = (contents.len() / size_of::<Vec4>()) as u32;
        let span = self.state.allocate(device, length).ok_or_else(|| too_large(&self.state, length))?;
        self.state.write(device, span.start, contents);
        Ok(span)
    }

    /// Meets `needs`, keeping the spans of `old` that already fit. On an error `old` still holds.
    pub fn lease(&mut self, device: &wgpu::Device, needs: &Needs, old: &Lease) -> Result<Lease> {
        let mut new = Lease::default();
        let outcome = self.acquire(device, needs, old, &mut new);
        match outcome {
            Ok(()) => self.release(old, &new),
            Err(_) => self.release(&new, old),
        }
        outcome.map(|()| new)
    }

    fn acquire(&mut self, device: &wgpu::Device, needs: &Needs, old: &Lease, new: &mut Lease) -> Result<()> {
        self.cloth_count += 1;
        self.input_count += needs.inputs;
        self.record_count += u32::from(needs.has_record);
        (new.inputs, new.has_record, new.worn) = (needs.inputs, needs.has_record, needs.worn.map(|worn| worn.0));
        if let Some((skeleton, each)) = needs.worn {
            self.change_worn(skeleton, |was| Worn { cloths: was.cloths + 1, each: was.each.max(each) });
        }
        let span = |pool: &mut Pool, length: u32, old: &Span| match old.len() == length as usize {
            true => Ok(old.clone()),
            false => pool.allocate(device, length).ok_or_else(|| too_large(pool, length)),
        };
        for store in Store::ALL {
            new.spans[store as usize] = span(self.pool_of(store), needs.lengths[store as usize], &old.span(store))?;
        }
        for block in &needs.blocks {
            if !self.blocks.contains_key(&block.id) {
                let placed = span(&mut self.topology, block.end(), &(0..0))?;
                self.topology.write(device, placed.start, bytemuck::cast_slice(&block.pairs));
                self.blocks.insert(block.id, (placed, 0));
            }
            self.blocks.entry(block.id).and_modify(|(_, holders)| *holders += 1);
            new.blocks.push(block.id);
        }
        check_limit(
            "cloths in one set of buffers",
            self.cloth_count as usize,
            MAX_CLOTHS as usize,
            "change fewer at once",
        )?;
        if self.input_count > self.inputs.limit() / 4 * 3 {
            return Err(too_large(&self.inputs, self.input_count));
        }
        Ok(())
    }

    fn change_worn(&mut self, skeleton: Key, change: impl FnOnce(Worn) -> Worn) {
        let was = self.worn.remove(&skeleton).unwrap_or_default();
        let now = change(was);
        self.input_count = self.input_count - was.inputs() + now.inputs();
        self.worn.extend((now.cloths > 0).then_some((skeleton, now)));
    }

    /// Gives back a lease, but for the spans that it has in common with `kept`.
    pub fn release(&mut self, lease: &Lease, kept: &Lease) {
        // The default lease, which a new cloth starts from, was never counted.
        if lease.inputs == 0 {
            return;
        }
        self.cloth_count -= 1;
        self.record_count -= u32::from(lease.has_record);
        self.input_count -= lease.inputs;
        lease.worn.into_iter().for_each(|key| self.change_worn(key, |was| Worn { cloths: was.cloths - 1, ..was }));
        for store in Store::ALL.into_iter().filter(|&store| lease.span(store) != kept.span(store)) {
            self.pool_of(store).free(lease.span(store));
        }
        for id in &lease.blocks {
            let Some((span, holders)) = self.blocks.get_mut(id) else { continue };
            *holders -= 1;
            if *holders == 0 {
                self.topology.free(span.clone());
                self.blocks.remove(id);
            }
        }
    }

    /// Creates whatever the next step will need, so that the step itself creates nothing.
    pub fn make_ready(
        &mut self,
        device: &wgpu::Device,
        layout: &wgpu::BindGroupLayout,
        meshes: &Pool,
        shared_inputs: u32,
    ) {
        let inputs = self.input_count + self.job_inputs + SHARED_INPUTS + shared_inputs;
        self.cloths.resize(device, self.record_count);
        self.inputs.resize(device, inputs);
        self.belt.reserve(device, self.cloths.bytes(self.record_count) + self.inputs.bytes(inputs));
        for for_output in [false, true] {
            let pools = self.pools(for_output).into_iter().chain([meshes]);
            let buffers: Vec<_> = pools.map(|pool| pool.buffer().clone()).collect();
            let bound = &mut self.bound[usize::from(for_output)];
            if bound.as_ref().is_none_or(|(bound, _)| *bound != buffers) {
                let group = gpu::group(device, layout, buffers.iter().map(wgpu::Buffer::as_entire_binding));
                *bound = Some((buffers, group));
            }
        }
    }

    /// Makes sure that a step which packed this many inputs has room for them. Returns whether that took more than was
    /// set aside, so that the page must be made ready again.
    pub fn outgrows(&mut self, inputs: u32, records: u32) -> Result<bool> {
        if inputs > self.inputs.limit() {
            return Err(too_large(&self.inputs, inputs));
        }
        let bytes = self.inputs.bytes(inputs);
        let fits = bytes <= self.inputs.buffer().size() && self.belt.holds(bytes + self.cloths.bytes(records));
        self.job_inputs = if fits { 0 } else { inputs.saturating_sub(self.input_count) };
        Ok(!fits)
    }

    pub fn bind_group(&self, phase: Phase) -> Option<&wgpu::BindGroup> {
        self.bound[usize::from(phase == Phase::Output)].as_ref().map(|(_, group)| group)
    }

    /// Hands over the growth and the uploads that edits have asked for.
    pub fn flush(&mut self, transfers: &mut Vec<Transfer>) {
        for pool in [&mut self.topology, &mut self.state, &mut self.carried, &mut self.output, &mut self.counters] {
            pool.flush(transfers);
        }
    }

    pub fn is_sparse(&self) -> bool {
        [&self.topology, &self.state, &self.carried, &self.output, &self.counters, &self.scratch]
            .iter()
            .any(|pool| pool.is_sparse())
    }

    /// Shrinks the pools that are mostly empty. It must be given every lease, and every span of state that is in none.
    pub fn compact(&mut self, device: &wgpu::Device, mut leases: Vec<&mut Lease>, mut others: Vec<&mut Span>) {
        if self.topology.is_sparse() {
            self.topology.compact(device, self.blocks.values_mut().map(|(span, _)| span));
        }
        for store in Store::ALL {
            if !self.pool_of(store).is_sparse() {
                continue;
            }
            let in_state = |store| matches!(store, Store::State | Store::AnimatedPose);
            let spans = leases.iter_mut().flat_map(|lease| lease.spans.iter_mut().zip(Store::ALL));
            let spans =
                spans.filter(|(_, own)| *own == store || in_state(*own) && in_state(store)).map(|(span, _)| span);
            let others = others.iter_mut().filter(|_| in_state(store)).map(|span| &mut **span);
            self.pool_of(store).compact(device, spans.chain(others));
        }
    }
}
