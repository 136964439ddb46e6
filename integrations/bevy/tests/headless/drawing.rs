//! Shadows, culling and motion vectors.

use std::any::TypeId;

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::VisibleEntities;
use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, ViewPrepassTextures};
use bevy::prelude::*;
use bevy::render::render_resource::TextureView;
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy_drapery::drapery::wgpu;
use bevy_drapery::*;

use crate::game::{Game, SIZE, red_share, sheet};

fn paint(game: &mut Game, color: Color) -> MeshMaterial3d<StandardMaterial> {
    let material = StandardMaterial { double_sided: true, cull_mode: None, ..color.into() };
    MeshMaterial3d(game.world().resource_mut::<Assets<StandardMaterial>>().add(material))
}

/// A free red sheet that flies on at this velocity, in a vacuum with no gravity.
fn throw(game: &mut Game, place: Transform, velocity: Vec3) -> Entity {
    let mut air = game.world().resource_mut::<ClothEnvironment>();
    (air.gravity, air.air_density) = (Vec3::ZERO, 0.0);
    let (mut cloth, mesh, red) = (Cloth::default(), game.mesh(sheet(6)), paint(game, Color::srgb(0.8, 0.1, 0.1)));
    cloth.params.initial_velocity = velocity;
    game.spawn((cloth, mesh, red, place))
}

fn freeze(game: &mut Game) {
    game.world().resource_mut::<Time<Virtual>>().pause();
}

#[test]
fn a_cloth_is_culled_and_casts_its_shadow_by_where_it_is_and_not_its_entity() {
    let mut game = Game::empty();
    let cloth = throw(&mut game, Transform::from_xyz(-20.0, 1.0, 0.0), 20.0 * Vec3::X);
    let ground = (game.mesh(Plane3d::new(Vec3::Y, Vec2::splat(9.0))), paint(&mut game, Color::WHITE));
    game.spawn(ground);
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    game.spawn((sun, Transform::default().looking_to(Vec3::new(0.0, -1.0, 1.2), Vec3::Y)));
    let camera =
        game.spawn((Camera3d::default(), Transform::from_xyz(0.0, 6.0, 0.0).looking_to(Vec3::NEG_Y, Vec3::NEG_Z)));
    let is_seen = |game: &mut Game| game.get::<VisibleEntities>(camera).get(TypeId::of::<Mesh3d>()).contains(&cloth);
    game.run(6);
    assert!(!is_seen(&mut game));
    game.draw(false);
    game.run_until("it has flown into view", |game| game.centre(cloth).x > -0.1);
    freeze(&mut game);
    game.draw(true);
    game.run(2);
    let (picture, centre) = (game.picture("shadow"), game.centre(cloth));
    assert!(is_seen(&mut game) && red_share(&picture) > 0.03);
    let mut brightness = |point: Vec3| {
        let eye = *game.get::<GlobalTransform>(camera);
        let pixel = game.get::<Camera>(camera).world_to_viewport(&eye, point).unwrap().as_uvec2();
        picture[(pixel.y * SIZE.x + pixel.x) as usize][1]
    };
    let shadow = centre + Vec3::new(0.0, -1.0, 1.2);
    assert!(brightness(shadow) < brightness(shadow + Vec3::X) / 2);
}

#[test]
fn the_box_holds_a_cloth_through_gusts_jerks_teleports_and_resets_and_stays_small() {
    let mut game = Game::empty();
    let mesh = game.mesh(sheet(12));
    let cloth = game.spawn((Cloth::pinned(Pins::Side(Vec3::X)).with_fabric(drapery::Fabric::SILK), mesh));
    game.spawn(Wind::new(12.0 * Vec3::X, 1.0));
    let mut sizes = Vec::new();
    for frame in 0..200 {
        let mut place = game.get::<Transform>(cloth);
        place.translation.z += if frame % 60 == 30 { 40.0 } else { 0.2 * (frame as f32 / 7.0).sin().signum() };
        place.rotate_y(0.1);
        if frame % 50 == 49 {
            game.world().write_message(ClothAction::Reset(cloth));
        }
        game.run(1);
        let aabb = *game.get::<Aabb>(cloth);
        for vertex in game.raw_vertices(cloth) {
            assert!((Vec3A::from_slice(&vertex) - aabb.center).abs().cmple(aabb.half_extents).all(), "frame {frame}");
        }
        sizes.push(aabb.half_extents.max_element());
    }
    sizes.sort_by(f32::total_cmp);
    assert!(sizes[sizes.len() / 2] < 2.5, "{sizes:?}");
}

#[derive(Resource)]
struct MotionVectors(TextureView);

fn keep_motion_vectors(app: &mut App) {
    let keep = |mut commands: Commands, views: Query<&ViewPrepassTextures>| {
        let views = views.iter().filter_map(ViewPrepassTextures::motion_vectors_view);
        views.for_each(|view| commands.insert_resource(MotionVectors(view.clone())));
    };
    app.sub_app_mut(RenderApp).add_systems(Render, keep.in_set(RenderSystems::Render));
}

/// That of the picture's middle, in pixels.
fn motion_vector(game: &mut Game) -> Vec2 {
    const SHADER: &str = "@group(0) @binding(0) var motion: texture_2d<f32>;
        @group(0) @binding(1) var<storage, read_write> middle: vec4f;
        @compute @workgroup_size(1) fn main() { middle = textureLoad(motion, textureDimensions(motion) / 2u, 0); }";
    let ((device, queue), view) = (game.gpu(), game.render_world().resource::<MotionVectors>().0.clone());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(SHADER.into()),
    });
    let (label, layout, entry_point, compilation_options, cache) = default();
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout,
        module,
        entry_point,
        compilation_options,
        cache,
    });
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let middle = device.create_buffer(&wgpu::BufferDescriptor { label, size: 16, usage, mapped_at_creation: false });
    let entries = &[(0, wgpu::BindingResource::TextureView(&view)), (1, middle.as_entire_binding())]
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });
    let mut encoder = device.create_command_encoder(&default());
    let mut pass = encoder.begin_compute_pass(&default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
    Vec2::from_slice(&game.download(&middle, 0, 16)) * SIZE.as_vec2()
}

#[test]
fn motion_vectors_show_how_far_the_cloth_went_whatever_its_entity_does() {
    let mut game = Game::new(keep_motion_vectors);
    let facing = Transform::from_rotation(Quat::from_rotation_x(90f32.to_radians())).with_scale(Vec3::splat(2.0));
    let cloth = throw(&mut game, facing, Vec3::new(1.2, 0.6, 0.0));
    let camera = game.spawn((Camera3d::default(), Msaa::Off, Transform::from_xyz(0.0, 0.0, 3.0)));
    game.run(2);
    let drawn = game.get::<Mesh3d>(cloth).clone();
    game.world().entity_mut(camera).insert((DepthPrepass, MotionVectorPrepass));
    game.run(2);
    assert_ne!(*game.get::<Mesh3d>(cloth), drawn, "it has no morph target until a camera needs one");

    let check = |game: &mut Game, least: f32| {
        let before = game.centre(cloth);
        game.run(1);
        let (now, eye) = (game.centre(cloth), *game.get::<GlobalTransform>(camera));
        let [from, to] = [before, now].map(|point| game.get::<Camera>(camera).world_to_viewport(&eye, point).unwrap());
        let vector = motion_vector(game);
        assert!(vector.distance(to - from) < 0.05 && vector.length() >= least, "{vector} for {}", to - from);
    };
    (0..3).for_each(|_| check(&mut game, 4.0));
    game.get::<Transform>(cloth).translation.y += 0.05;
    check(&mut game, 3.0);
    *game.get::<Visibility>(cloth) = Visibility::Hidden;
    game.run(2);
    *game.get::<Visibility>(cloth) = Visibility::Visible;
    game.run(1);
    check(&mut game, 3.0);
    freeze(&mut game);
    check(&mut game, 0.0);
}
