//! Converts Unity Cloth components to a scene. `docs/unity.md` has the mapping.

mod file;
mod meshes;

use std::path::Path;

use glam::{EulerRot, Vec3};
use toml_edit::{Array, ArrayOfTables, InlineTable, Item, Table, value};
use yaml_rust2::Yaml;

use self::file::{Fields, File, number, reference};
use self::meshes::{GivenMesh, choose};
use super::Scene;
use super::file::{ANY, Setting, document_of, knobs, to_toml};
use super::objects::Assets;
use super::save::real_folder;
use crate::desc::UnityCloth;
use crate::formats::{FileError, Inputs, composed, suggest};

/// The id of Unity's built-in Plane: 10 m square, 11 vertices a side.
const PLANE: i64 = 10209;
const PLANE_SIDE: usize = 11;

struct Importer<'a> {
    file: File<'a>,
    meshes: Vec<GivenMesh>,
    cloths: ArrayOfTables,
    colliders: ArrayOfTables,
    warnings: Vec<String>,
}

fn set(table: &mut Table, key: &str, setting: Setting) {
    table.extend(to_toml(&setting).map(|value| (key, value)));
}

/// The scene, as if it were at `output`, and a warning for each thing that is not carried over. `mesh` is for every
/// cloth that is not Unity's Plane.
pub fn import_unity(path: &Path, mesh: Option<&Path>, output: &Path) -> Result<(Scene, Vec<String>), FileError> {
    import_unity_with(path, mesh.map(|mesh| (None, mesh)).as_slice(), output)
}

/// As [`import_unity`], with several meshes. Each has the name of its cloth's game object, or else goes to the next
/// cloth that is not a Plane and has as many particles.
pub fn import_unity_with(
    path: &Path,
    meshes: &[(Option<&str>, &Path)],
    output: &Path,
) -> Result<(Scene, Vec<String>), FileError> {
    let (inputs, folder) = (Inputs::on_disk(), real_folder(output)?);
    let file = File::open(&inputs, path)?;
    let load = |&(cloth, mesh): &(Option<&str>, &Path)| GivenMesh::load(&inputs, cloth, mesh, &folder);
    let meshes = meshes.iter().map(load).collect::<Result<Vec<_>, _>>()?;
    let components = file
        .objects
        .iter()
        .filter(|object| object.class == "Cloth" && !object.is_stripped)
        .map(|object| file.fields(object))
        .collect::<Result<Vec<_>, _>>()?;
    if components.is_empty() {
        return Err(FileError::new(
            path,
            "has no Cloth component; if it is inside a nested prefab, import that prefab's file",
        ));
    }
    let names = names_of(&file, &components)?;
    if let Some(name) = meshes.iter().filter_map(|mesh| mesh.cloth.as_ref()).find(|name| !names.contains(name)) {
        let nearest = suggest(name, names.iter().map(String::as_str));
        return Err(FileError::new(path, format!("has no cloth `{name}` to give a mesh to; {nearest}")));
    }
    let mut importer =
        Importer { file, meshes, cloths: ArrayOfTables::new(), colliders: ArrayOfTables::new(), warnings: Vec::new() };
    let mut failures = Vec::new();
    for (component, name) in components.iter().zip(&names) {
        match importer.add_cloth(component, name) {
            Ok(()) => importer.add_colliders(component, name)?,
            Err(failure) => failures.push(failure),
        }
    }
    if importer.cloths.is_empty() {
        return Err(failures[0].clone());
    }
    let Importer { file, cloths, colliders, mut warnings, meshes } = importer;
    let unused = meshes.iter().filter(|mesh| !mesh.is_used);
    warnings.extend(unused.map(|mesh| format!("no cloth takes {}; name one, as in --mesh NAME=FILE", mesh.path)));
    warnings.extend(failures.iter().map(|failure| format!("a cloth is left out: {failure}")));
    let others = [
        ("MonoBehaviour", "scripts"),
        ("Rigidbody", "rigid bodies"),
        ("Animator", "animators"),
        ("PrefabInstance", "prefab overrides"),
    ];
    let present = others.iter().filter(|(class, _)| file.objects.iter().any(|object| object.class == *class));
    warnings
        .extend(present.map(|(_, what)| format!("{what} are not carried over, so nothing that they move will move")));
    warnings
        .push("materials, cameras, lights, and the project's gravity and inter-collision are not carried over".into());
    let tables = cloths.into_iter().map(|cloth| ("cloth", cloth));
    let text = document_of(tables.chain(colliders.into_iter().map(|collider| ("collider", collider)))).to_string();
    let scene = Scene::read(&text, Assets::new(&inputs, output), output)
        .map_err(|error| FileError::new(path, error.message))?;
    Ok((scene, warnings))
}

/// Each cloth's name: that of its game object, with underscores added until no earlier cloth has it.
fn names_of(file: &File, components: &[Fields]) -> Result<Vec<String>, FileError> {
    let mut names = Vec::new();
    for component in components {
        let mut name = file.name(component)?.map_or("cloth".into(), |name| composed(&name));
        while names.contains(&name) {
            name.push('_');
        }
        names.push(name);
    }
    Ok(names)
}

fn properties(fields: &Fields) -> Result<UnityCloth, FileError> {
    let (usual, flag) = (UnityCloth::default(), |key| fields.number(key, 1.0).map(|value| value != 0.0));
    Ok(UnityCloth {
        stretching_stiffness: fields.number("m_StretchingStiffness", usual.stretching_stiffness)?,
        bending_stiffness: fields.number("m_BendingStiffness", usual.bending_stiffness)?,
        use_tethers: flag("m_UseTethers")?,
        use_gravity: flag("m_UseGravity")?,
        damping: fields.number("m_Damping", usual.damping)?,
        external_acceleration: fields.vector("m_ExternalAcceleration")?,
        random_acceleration: fields.vector("m_RandomAcceleration")?.abs(),
        world_velocity_scale: fields.number("m_WorldVelocityScale", usual.world_velocity_scale)?,
        world_acceleration_scale: fields.number("m_WorldAccelerationScale", usual.world_acceleration_scale)?,
        friction: fields.number("m_Friction", usual.friction)?,
        collision_mass_scale: fields.number("m_CollisionMassScale", usual.collision_mass_scale)?,
        use_continuous_collision: flag("m_UseContinuousCollision")?,
        use_virtual_particles: flag("m_UseVirtualParticles")?,
        solver_frequency: fields.number("m_SolverFrequency", usual.solver_frequency)?,
        self_collision_distance: fields.number("m_SelfCollisionDistance", usual.self_collision_distance)?,
        self_collision_stiffness: fields.number("m_SelfCollisionStiffness", usual.self_collision_stiffness)?,
        sleep_threshold: fields.number("m_SleepThreshold", usual.sleep_threshold)?,
    })
}

fn items<'a>(fields: &'a Fields, key: &str) -> &'a [Yaml] {
    fields.yaml[key].as_vec().map_or(&[], Vec::as_slice)
}

impl Importer<'_> {
    fn add_cloth(&mut self, fields: &Fields, name: &str) -> Result<(), FileError> {
        let mut cloth = Table::from_iter([("name", name)]);
        let renderer = self.file.sibling(fields, "SkinnedMeshRenderer")?;
        let order = self.add_mesh(fields, renderer.as_ref(), name, &mut cloth)?;
        let (scale, rotation, translation) = self.file.world_matrix(fields)?.to_scale_rotation_translation();
        let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
        set(&mut cloth, "scale", Setting::Vector(scale));
        set(&mut cloth, "rotate", Setting::Vector(Vec3::new(x, y, z).map(|angle| angle.to_degrees() + 0.0)));
        set(&mut cloth, "translate", Setting::Vector(translation));
        let size = scale.abs().element_product().cbrt();
        for (key, field) in [("max_distance", "maxDistance"), ("backstop", "collisionSphereDistance")] {
            let distance = |&entry: &usize| {
                number(&items(fields, "m_Coefficients").get(entry)?[field]).filter(|distance| *distance < 1e30)
            };
            let values: Vec<f32> = order
                .iter()
                .map(|entry| distance(entry).map_or(f32::INFINITY, |distance| distance.max(0.0) * size))
                .collect();
            if values.iter().any(|value| value.is_finite()) {
                set(&mut cloth, key, Setting::Numbers(values));
            }
        }
        let mut unity = properties(fields)?;
        for (key, scale) in
            [("velocity", &mut unity.world_velocity_scale), ("acceleration", &mut unity.world_acceleration_scale)]
        {
            if !(0.0..=1.0).contains(scale) {
                self.warnings.push(format!("{name}: the world {key} scale of {scale} is brought within 0 to 1"));
                *scale = scale.clamp(0.0, 1.0);
            }
        }
        if !self.file.is_live(fields)? {
            self.warnings.push(format!("{name}: it is disabled or inactive, so it is paused"));
            set(&mut cloth, "paused", Setting::Flag(true));
        }
        // Unity's cloths meet only by a setting of the project, which is off unless asked for and is not in this file.
        cloth["collides_with"] = value(Array::new());
        cloth["self_collision"] = if unity.self_collision_distance > 0.0 { value("particles") } else { value(false) };
        cloth["unity"] =
            Item::Table(knobs(ANY, &unity).iter().filter_map(|knob| Some((knob.key, to_toml(&knob.value)?))).collect());
        let dropped = [
            (
                fields.number("m_SelfCollisionDistance", 0.0)? > 0.0,
                "its choice of self-collision vertices is not carried over; all collide",
            ),
            (
                !items(fields, "m_VirtualParticleWeights").is_empty(),
                "its virtual particle weights are not carried over; each triangle's centre is used",
            ),
            (
                renderer.is_some_and(|renderer| !items(&renderer, "m_Bones").is_empty()),
                "its bones are not carried over; add a [[character]] and name it",
            ),
        ];
        self.warnings.extend(dropped.iter().filter(|(applies, _)| *applies).map(|(_, what)| format!("{name}: {what}")));
        self.cloths.push(cloth);
        Ok(())
    }

    /// Returns which coefficient each vertex takes.
    fn add_mesh(
        &mut self,
        fields: &Fields,
        renderer: Option<&Fields>,
        name: &str,
        cloth: &mut Table,
    ) -> Result<Vec<usize>, FileError> {
        let is_plane = renderer.and_then(|renderer| reference(&renderer.yaml["m_Mesh"])) == Some(PLANE);
        let count = items(fields, "m_Coefficients").len();
        let given = choose(&mut self.meshes, name, is_plane, count);
        if is_plane && given.is_none() {
            cloth["grid"] = value(InlineTable::from_iter([
                ("size", Array::from_iter([10, 10])),
                ("vertices", Array::from_iter([PLANE_SIDE as i64; 2])),
            ]));
            // The Plane's rows run against z, and a grid's with it.
            return Ok((0..PLANE_SIDE * PLANE_SIDE)
                .map(|at| (PLANE_SIDE - 1 - at / PLANE_SIDE) * PLANE_SIDE + at % PLANE_SIDE)
                .collect());
        }
        let given = given.ok_or_else(|| {
            fields.error(format!(
                "this Cloth's mesh is not in the file; export it as OBJ or glTF and pass it with --mesh {name}=FILE"
            ))
        })?;
        let order = given.order(count).ok_or_else(|| {
            fields.error(format!(
                "this Cloth has {count} particles, but {} has {}; pass the mesh that it was made for, with --mesh \
                 {name}=FILE",
                given.path,
                given.surface.positions.len()
            ))
        })?;
        given.is_used = true;
        cloth["mesh"] = value(&given.path);
        if !given.file.mesh.objects.is_empty() {
            set(cloth, "weld", Setting::Flag(true));
        }
        Ok(order)
    }

    /// A sphere or capsule collider as two spheres in the world.
    fn ends(&mut self, id: Option<i64>, cloth: &str) -> Result<Option<[(Vec3, f32); 2]>, FileError> {
        let found = self.file.get(id)?;
        if let Some(stripped) = found.as_ref().filter(|fields| fields.is_stripped) {
            return Err(self.file.needs_prefab(stripped, stripped));
        }
        let Some(fields) = found.filter(|fields| !fields.yaml["m_Radius"].is_badvalue()) else {
            self.warnings
                .extend(id.map(|id| format!("{cloth}: collider {id} is in another file, and is not carried over")));
            return Ok(None);
        };
        if !self.file.is_live(&fields)? {
            let name = self.file.name(&fields)?.unwrap_or("an object".into());
            self.warnings.push(format!("{cloth}: the collider of {name} is disabled or inactive, and is left out"));
            return Ok(None);
        }
        let (matrix, centre) = (self.file.world_matrix(&fields)?, fields.vector("m_Center")?);
        let (scale, height) = (matrix.to_scale_rotation_translation().0.abs(), fields.number("m_Height", 0.0)?);
        let axis = Vec3::AXES[(fields.number("m_Direction", 1.0)? as usize).min(2)];
        let radius = fields.number("m_Radius", 0.5)?
            * if height > 0.0 { scale * (Vec3::ONE - axis) } else { scale }.max_element();
        let half =
            matrix.transform_vector3(axis).normalize_or_zero() * (height * scale.dot(axis) / 2.0 - radius).max(0.0);
        Ok(Some([-half, half].map(|offset| (matrix.transform_point3(centre) + offset, radius))))
    }

    fn add_colliders(&mut self, fields: &Fields, cloth: &str) -> Result<(), FileError> {
        let capsules = items(fields, "m_CapsuleColliders").iter().map(|capsule| [reference(capsule), None]);
        let pairs =
            items(fields, "m_SphereColliders").iter().map(|pair| ["first", "second"].map(|end| reference(&pair[end])));
        for [first, second] in capsules.chain(pairs) {
            let (first, second) = (self.ends(first, cloth)?, self.ends(second, cloth)?);
            let (Some([a, _]), Some([_, b])) = (first.or(second), second.or(first)) else { continue };
            let mut table = Table::from_iter([("shape", if a == b { "sphere" } else { "capsule" }), ("cloth", cloth)]);
            let keys = match a == b {
                true => vec![("center", Setting::Vector(a.0)), ("radius", Setting::Number(a.1))],
                false => vec![
                    ("a", Setting::Vector(a.0)),
                    ("b", Setting::Vector(b.0)),
                    ("radius", Setting::Numbers(vec![a.1, b.1])),
                ],
            };
            keys.into_iter().for_each(|(key, setting)| set(&mut table, key, setting));
            self.colliders.push(table);
        }
        Ok(())
    }
}
