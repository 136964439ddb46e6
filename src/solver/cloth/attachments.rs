//! Threads between cloths. `shaders/cloth/attach.wgsl` pulls them tight after each round of substeps.

use std::collections::HashMap;

use glam::Vec4;

use crate::desc::{Attachment, AttachmentId, ClothId, Key};
use crate::error::{MAX_MAGNITUDE, Result, check_limit, check_range, check_vertex, invalid};
use crate::gpu::{Readback, Span};
use crate::solver::Solver;
use crate::solver::arena::Arena;
use crate::solver::kernels::{COMMON, Features, Kernel, Workgroup, shaders};
use crate::solver::records::{ClothRecord, Flags};
use crate::solver::schedule::Dispatcher;

const MAX_COLOURS: usize = 64;
const MAX_PER_CLOTH: usize = 256;
/// Metres. Longer than any gap, so that a new thread starts as long as the gap is.
const UNMEASURED: f32 = 1e12;

static ATTACH: Kernel = Kernel {
    name: "Attach",
    sources: &[COMMON, shaders!["cloth/attach"]],
    features: Features::empty(),
    workgroup: Workgroup::Fixed(256),
};

pub(crate) fn dispatch_attachments(out: &mut Dispatcher, pass: u32) {
    if out.has(Features::ATTACHED) {
        out.call(&ATTACH, 1, [0, pass, 0]);
    }
}

pub(crate) struct AttachmentLinks {
    pub cloths: [ClothId; 2],
    pub page: usize,
    /// In the page's state.
    pub span: Span,
    pub whole: Vec<[u32; 4]>,
    terms: [f32; 3],
    colours: u32,
    /// No other attachment of either cloth has the same.
    pass: u32,
}

/// What collides with a rope is tied to its surface. A shorter thread would fight their contact, and drive them along.
fn least_length(records: &[ClothRecord], slots: [u32; 2]) -> f32 {
    let [a, b] = slots.map(|slot| &records[slot as usize]);
    let meet = a.contact.partner_count.min(b.contact.partner_count) > u32::from(slots[0] != slots[1]);
    match [a, b].map(|own| meet && own.flags & Flags::IS_ROPE.bits() != 0) {
        [false, false] => 0.0,
        [true, true] => a.contact.gap + b.contact.gap,
        _ => a.contact.gap.max(b.contact.gap),
    }
}

/// Lists each attachment in `inputs` for one of its cloths that is stepped, once they have their partners. Returns the number of passes.
pub(crate) fn pack_attachments(
    all: &Arena<AttachmentLinks>,
    slots: &[(Key, u32)],
    records: &mut [ClothRecord],
    inputs: &mut Vec<Vec4>,
) -> u32 {
    if slots.is_empty() {
        return 0;
    }
    let slots: HashMap<Key, u32> = slots.iter().copied().collect();
    let mut owned: Vec<(u32, [u32; 2], &AttachmentLinks)> = Vec::new();
    for links in all.values() {
        let [Some(&a), Some(&b)] = links.cloths.map(|cloth| slots.get(&cloth.0)) else { continue };
        owned.extend(
            [a, b].into_iter().find(|&slot| records[slot as usize].substeps > 0).map(|owner| (owner, [a, b], links)),
        );
    }
    owned.sort_by_key(|entry| entry.0);
    for &(owner, [a, b], links) in &owned {
        let [length, speed, strength] = links.terms;
        let length = length.max(least_length(records, [a, b]));
        let record = &mut records[owner as usize].inputs;
        record.attachments_at = inputs.len() as u32 - 2 * record.attachment_count;
        record.attachment_count += 1;
        let [length, speed, strength] = [length, speed, strength].map(f32::to_bits);
        inputs.push(bytemuck::cast([a, b, links.span.start, links.whole.len() as u32]));
        inputs.push(bytemuck::cast([length, speed, strength, links.pass << 8 | links.colours]));
    }
    owned.iter().map(|entry| entry.2.pass + 1).max().unwrap_or(0)
}

impl Solver {
    /// Each thread as the GPU has it at first. Those of one colour share no particle.
    fn attachment_links(&self, attachment: &Attachment) -> Result<Vec<[u32; 4]>> {
        let mut taken = HashMap::<(ClothId, u32), u64>::new();
        let mut spin = |vertices: &[u32; 2]| {
            let mut ends = attachment.cloths.map(|cloth| (cloth, 0));
            for (end, &vertex) in ends.iter_mut().zip(vertices) {
                let geometry = &self.shape(end.0)?.geometry;
                check_vertex("the attachment", vertex, geometry.particle_of.len())?;
                end.1 = geometry.particle_of[vertex as usize];
            }
            let colour = ends.iter().fold(0, |used, end| used | taken.get(end).unwrap_or(&0)).trailing_ones();
            check_limit("threads at one vertex", colour as usize + 1, MAX_COLOURS, "spread them over more vertices")?;
            ends.iter().for_each(|&end| *taken.entry(end).or_default() |= 1 << colour);
            Ok([ends[0].1 | colour << 24, ends[1].1, UNMEASURED.to_bits(), 0])
        };
        attachment.vertices.iter().map(&mut spin).collect()
    }

    /// Joins two cloths. They then sleep and wake together.
    pub fn add_attachment(&mut self, attachment: &Attachment) -> Result<AttachmentId> {
        Attachment::check_size(attachment.vertices.len())?;
        check_range("the attachment's length", attachment.length, 0.0..=MAX_MAGNITUDE)?;
        check_range("closing_speed", attachment.closing_speed, 0.0..=1e3)?;
        check_range("strength", attachment.strength, 0.0..=f32::INFINITY)?;
        let (cloths, whole) = (attachment.cloths, self.attachment_links(attachment)?);
        let page = self.page_of_both(cloths)?;
        if whole.is_empty() {
            return Err(invalid("the attachment", "has no vertices; give it at least one pair"));
        }
        let neighbours =
            self.attachments.values().filter(|other| other.cloths.iter().any(|cloth| cloths.contains(cloth)));
        let passes: Vec<u32> = neighbours.map(|other| other.pass).collect();
        check_limit("attachments on two cloths", passes.len() + 1, MAX_PER_CLOTH, "put more threads in each")?;
        let pass = (0..).find(|pass| !passes.contains(pass)).unwrap_or(0);
        let span = self.pages[page].allocate_state(&self.device, bytemuck::cast_slice(&whole))?;
        let colours = whole.iter().map(|link| (link[0] >> 24) + 1).max().unwrap_or(0);
        let terms = [attachment.length, attachment.closing_speed, attachment.strength.min(1e30)];
        let id =
            AttachmentId(self.attachments.insert(AttachmentLinks { cloths, page, span, whole, terms, colours, pass }));
        self.count_attachments(cloths).map(|()| id).inspect_err(|_| _ = self.remove_attachment(id))
    }

    /// Removes an attachment. Removing one of its cloths does too.
    pub fn remove_attachment(&mut self, id: AttachmentId) -> Result<()> {
        let links = self.attachments.remove(id.0)?;
        self.pages[links.page].state.free(links.span);
        self.count_attachments(links.cloths)
    }

    fn attachments_of(&self, cloth: ClothId) -> Vec<AttachmentId> {
        let holds = |key: &Key| self.attachments.get(*key).is_ok_and(|links| links.cloths.contains(&cloth));
        self.attachments.keys().into_iter().filter(holds).map(AttachmentId).collect()
    }

    fn count_attachments(&mut self, cloths: [ClothId; 2]) -> Result<()> {
        cloths.into_iter().try_for_each(|cloth| {
            let count = self.attachments_of(cloth).len();
            self.edit(cloth, |setup| setup.attachments = count)
        })
    }

    pub(crate) fn detach(&mut self, cloth: ClothId) -> Result<()> {
        self.attachments_of(cloth).into_iter().try_for_each(|id| self.remove_attachment(id))
    }

    pub(crate) fn mend_attachments(&mut self, cloth: ClothId) {
        for links in self.attachments.values().filter(|links| links.cloths.contains(&cloth)) {
            self.pages[links.page].state.write(&self.device, links.span.start, bytemuck::cast_slice(&links.whole));
        }
    }

    /// Records a copy to the host of each thread's tension in newtons, or `None` where it has broken. Resetting either
    /// cloth mends them.
    pub fn read_tensions(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        id: AttachmentId,
    ) -> Result<Readback<Vec<Option<f32>>>> {
        self.step(encoder, 0.0)?;
        let links = self.attachments.get(id.0)?;
        let parts = [self.pages[links.page].state.part(links.span.clone())];
        Ok(Readback::record(&self.device, encoder, &parts, |parts| {
            let links: Vec<Vec4> = bytemuck::pod_collect_to_vec(parts[0]);
            links.iter().map(|link| Some(link.w).filter(|&tension| tension >= 0.0)).collect()
        }))
    }
}
