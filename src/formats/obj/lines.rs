//! An OBJ's `l` and `p` lines. Cloth has no use for them, so faults are warnings.

use std::collections::BTreeMap;

use super::index_of;
use crate::formats::mesh_file::{MeshFile, Subset};

struct Line {
    number: usize,
    /// `None` if one of its words is no vertex.
    vertices: Option<Vec<u32>>,
    is_joined: bool,
    /// Among the file's.
    groups: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Lines(Vec<Line>);

impl Lines {
    /// `count` vertices have been read.
    pub fn add(&mut self, (keyword, text): (&str, &str), number: usize, count: usize, groups: Vec<usize>) {
        let vertices = text.split_whitespace().map(|word| index_of(word.split('/').next()?, count)).collect();
        self.0.push(Line { number, vertices, is_joined: keyword == "l", groups });
    }

    /// Call while the file still has its empty groups.
    pub fn finish(self, file: &mut MeshFile) {
        let (mut grouped, mut faulty) = (BTreeMap::<usize, Vec<u32>>::new(), Vec::new());
        for Line { number, vertices, is_joined, groups } in self.0 {
            let Some(vertices) = vertices.filter(|all| all.iter().all(|&own| (own as usize) < file.vertex_count))
            else {
                faulty.push(number);
                continue;
            };
            match is_joined && vertices.len() > 1 {
                true => file.segments.extend(vertices.array_windows::<2>()),
                false => file.segments.extend(vertices.iter().map(|&vertex| [vertex; 2])),
            }
            groups.into_iter().for_each(|group| grouped.entry(group).or_default().extend(&vertices));
        }
        for (group, vertices) in grouped {
            file.subsets.push(Subset { name: file.groups[group].name.clone(), vertices, ..Subset::default() });
        }
        if let Some(first) = faulty.first() {
            let count = faulty.len();
            file.warnings
                .push(format!("{count} `l` or `p` line(s) name no vertex and were skipped, the first on line {first}"));
        }
    }
}
