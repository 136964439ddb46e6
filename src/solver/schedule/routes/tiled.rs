//! A larger cloth in tiles that fit workgroup memory, with a dispatch for each pass of tiles.

use super::staged::dispatch_substeps;
use super::{Memory, RouteSpec};
use crate::cook::{Kind, Order, Packing};
use crate::solver::kernels::{COMMON, CONSTRAINTS, CONTACT, EVERY_KIND, Features, Kernel, Workgroup, shaders};

pub(super) static ROUTE: RouteSpec = RouteSpec {
    order: Order::Tiled,
    packing: Packing::Tiles,
    layout: Kind::layout,
    work_copies: 1,
    memory: Memory::Forces,
    solve: |out| dispatch_substeps(out, &LINK_TILES, &out.extent.link_passes, &TRIANGLE_TILES),
};

const SOURCES: &[&[&str]] = &[COMMON, CONTACT, CONSTRAINTS, EVERY_KIND, shaders!["schedule/tile", "schedule/tiled"]];

static LINK_TILES: Kernel =
    Kernel { name: "LinkTiles", sources: SOURCES, features: Features::OF_CONSTRAINTS, workgroup: Workgroup::Tile };

pub(super) static TRIANGLE_TILES: Kernel =
    Kernel { name: "TriangleTiles", sources: SOURCES, features: Features::OF_TRIANGLES, workgroup: Workgroup::Tile };
