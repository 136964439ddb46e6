//! A running glTF character in a cape, and a stage for it.

use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;
use bevy_drapery::{Cloth, ClothCollider, ColliderShape, WornBy};

const FILE: &str = "runner.glb";
/// m/s, as its clip strides.
const PACE: f32 = 3.2;

/// What runners share, so that their cape is cooked once.
#[derive(Clone)]
pub struct Wardrobe {
    character: Handle<WorldAsset>,
    graph: Handle<AnimationGraph>,
    run: AnimationNodeIndex,
    cape: Handle<Mesh>,
}

#[derive(Component)]
pub struct Runner {
    pub wardrobe: Wardrobe,
    pub cloth: Cloth,
    pub color: Color,
    pub body: ColliderShape,
    /// Seconds into its stride.
    pub phase: f32,
}

/// Round the back of the shoulders, where the body was bound.
pub fn cape(subdivisions: u32) -> Mesh {
    let mut mesh = Plane3d::default().mesh().subdivisions(subdivisions).build();
    let place = |&[x, _, z]: &[f32; 3]| {
        let down = z + 0.5;
        let (sin, cos) = (x * (2.3 - 0.6 * down)).sin_cos();
        let radii = Vec2::new(0.1, 0.085) + Vec2::new(0.36, 0.3) * down.powf(0.6);
        Vec3::new(-radii.x * sin, 1.46 - 0.65 * down.powf(1.5), -radii.y * cos)
    };
    let flat = mesh.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|values| values.as_float3()).unwrap_or_default();
    mesh.insert_attribute(Mesh::ATTRIBUTE_POSITION, Vec::from_iter(flat.iter().map(place)));
    mesh.with_computed_normals()
}

impl Wardrobe {
    pub fn load(assets: &AssetServer, subdivisions: u32, meshes: &mut Assets<Mesh>) -> Self {
        let (graph, run) = AnimationGraph::from_clip(assets.load(GltfAssetLabel::Animation(0).from_asset(FILE)));
        let character = assets.load(GltfAssetLabel::Scene(0).from_asset(FILE));
        Self { character, graph: assets.add(graph), run, cape: meshes.add(cape(subdivisions)) }
    }
}

impl Runner {
    /// It runs round the origin, `radius` metres away.
    pub fn spawn(self, commands: &mut Commands, radius: f32, angle: f32) {
        let turn = Quat::from_rotation_y(angle);
        let start = Transform::from_translation(turn * Vec3::NEG_X * radius).with_rotation(turn);
        commands.spawn((WorldAssetRoot(self.wardrobe.character.clone()), start, self)).observe(dress);
    }
}

fn dress(
    ready: On<WorldInstanceReady>,
    mut commands: Commands,
    runners: Query<&Runner>,
    children: Query<&Children>,
    mut parts: Query<(Has<SkinnedMesh>, Option<&mut AnimationPlayer>)>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    let runner = runners.get(ready.entity)?;
    for part in children.iter_descendants(ready.entity) {
        let (is_body, player) = parts.get_mut(part)?;
        if let Some(mut player) = player {
            player.play(runner.wardrobe.run).repeat().seek_to(runner.phase);
            commands.entity(part).insert(AnimationGraphHandle(runner.wardrobe.graph.clone()));
        }
        if is_body {
            let material = StandardMaterial {
                double_sided: true,
                cull_mode: None,
                perceptual_roughness: 0.8,
                ..runner.color.into()
            };
            commands.entity(part).insert(ClothCollider::new(runner.body)).with_child((
                runner.cloth.clone(),
                WornBy(part),
                Mesh3d(runner.wardrobe.cape.clone()),
                MeshMaterial3d(materials.add(material)),
            ));
        }
    }
    Ok(())
}

pub fn run_in_circles(mut runners: Query<&mut Transform, (With<Runner>, With<Children>)>, time: Res<Time>) {
    for mut place in &mut runners {
        let turn = Quat::from_rotation_y(PACE * time.delta_secs() / place.translation.length());
        place.rotate_around(Vec3::ZERO, turn);
    }
}

pub fn stage(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut paints: ResMut<Assets<StandardMaterial>>) {
    let ground = meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(200.0)));
    commands.spawn((Mesh3d(ground), MeshMaterial3d(paints.add(Color::srgb(0.5, 0.52, 0.5)))));
    let sun = DirectionalLight { illuminance: 5000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(0.6, -1.0, 0.3), Vec3::Y)));
}
