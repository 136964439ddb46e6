//! Binds a garment to a character's joints and morph targets.

use std::collections::HashSet;
use std::sync::Arc;

use glam::Vec3;

use super::Character;
use crate::error::Result;
use crate::formats::{MeshFile, is_same_name};
use crate::mesh::{Influences, Mesh, Nearest, bounds};
use crate::scene::objects::assets::Source;

/// Of a garment's height.
const TOP_SHARE: f32 = 0.1;

impl Character {
    /// A garment keeps its own weights where their joints have our names, and its own morph targets likewise. What it
    /// lacks comes from the body.
    pub fn dress(&mut self, source: &mut Source) -> Result<()> {
        let (is_ours, garment) = (Arc::ptr_eq(&source.whole, &self.file), &mut source.part);
        if is_ours {
            self.hidden.extend_from_slice(&source.groups);
        } else {
            self.match_names(garment);
        }
        let mesh = &mut garment.mesh;
        self.morphing.prune(mesh, |_| true);
        let has_weights = !mesh.influences.is_empty();
        if has_weights && !self.morphing.is_live() {
            return Ok(());
        }
        let name = |target: usize| self.rig.morphs[target].name.as_str();
        let own = mesh.morphs.iter().flat_map(|own| own.iter().map(|(target, _)| usize::from(target)));
        let own: HashSet<&str> = HashSet::<usize>::from_iter(own).into_iter().map(name).collect();
        let mut visible = self.visible();
        self.morphing.prune(&mut visible.mesh, |target| !own.contains(name(target)));
        if has_weights {
            return mesh.transfer_morphs(&self.firm_part(&visible));
        }
        let [whole, firm] = [visible.mesh.clone(), self.firm_part(&visible)].map(|own| self.as_fitted(own));
        let own = std::mem::take(&mut mesh.morphs);
        mesh.transfer_weights(if hangs_from_swinging_part(mesh, &whole, &firm) { &whole } else { &firm })?;
        mesh.add_morphs(own);
        Ok(())
    }

    /// Gives another file's joints and morph targets our numbers. Unless all its joints are ours, it loses its weights.
    fn match_names(&self, garment: &mut MeshFile) {
        let places = |ours: Vec<&str>, theirs: Vec<&str>| -> Vec<Option<u16>> {
            theirs.iter().map(|name| Some(ours.iter().position(|own| is_same_name(own, name))? as u16)).collect()
        };
        let joints = places(self.rig.joint_names(), garment.rig.joint_names());
        let renumber = |influences: &Influences| {
            let weighted = influences.iter().map(|(joint, weight)| Some(((*joints.get(usize::from(joint))?)?, weight)));
            weighted.collect::<Option<Vec<_>>>().map(Influences::new)
        };
        let (targets, mesh) = (places(self.rig.morph_names(), garment.rig.morph_names()), &mut garment.mesh);
        mesh.influences = mesh.influences.iter().map(renumber).collect::<Option<_>>().unwrap_or_default();
        mesh.renumber_morphs(|target| targets[usize::from(target)]);
    }
}

/// Whether most of a garment's top is nearer to a part that swings than to the firm body. Hair that only lies on a shirt
/// must not move it.
fn hangs_from_swinging_part(garment: &Mesh, whole: &Mesh, firm: &Mesh) -> bool {
    if firm.faces.is_empty() || firm.faces.len() == whole.faces.len() {
        return firm.faces.is_empty();
    }
    let (low, high) = bounds(garment.positions.iter().copied());
    let top: Vec<&Vec3> = garment.positions.iter().filter(|at| at.y >= high.y - TOP_SHARE * (high.y - low.y)).collect();
    let [to_whole, to_firm] = [whole, firm].map(|own| Nearest::new(&own.positions, own.triangles()));
    2 * top.iter().filter(|&&&at| to_whole.distance(at) < 0.99 * to_firm.distance(at)).count() > top.len()
}
