//! A larger cloth in tiles that fit workgroup memory, with a dispatch for each pass of tiles.

use super::staged::dispatch_substeps;
use super::{Memory, RouteSpec};
use crate::cook::{Kind, Packing};
use crate::solver::kernels::{COMMON, CONSTRAINTS, EVERY_KIND, Kernel, Workgroup, features, shaders};

pub(super) static ROUTE: RouteSpec = RouteSpec {
    packing: Packing::Tiles,
    layout: Kind::layout,
    work_copies: 1,
    memory: Memory::Forces,
    solve: |out, substeps| dispatch_substeps(out, substeps, &LINK_TILES, &out.extent.link_passes),
};

static LINK_TILES: Kernel = Kernel {
    name: "LinkTiles",
    sources: &[COMMON, CONSTRAINTS, EVERY_KIND, shaders!["schedule/tile", "schedule/tiled"]],
    features: features![OF_CONSTRAINTS, CACHES_STARTS],
    workgroup: Workgroup::Tile,
};
