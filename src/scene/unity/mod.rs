//! Converts Unity Cloth components to a scene. `docs/unity.md` has the mapping.

mod avatar;
mod colliders;
mod file;
mod meshes;

use std::collections::HashSet;
use std::path::Path;

use glam::{EulerRot, Mat4, Vec3};
use toml_edit::{Array, ArrayOfTables, InlineTable, Item, Table, value};
use yaml_rust2::Yaml;

use self::avatar::Avatar;
use self::file::{Fields, File, number, reference};
use self::meshes::{GivenMesh, choose, particles_of};
use super::Scene;
use super::file::{ANY, Setting, document_of, knobs, to_toml};
use super::objects::Assets;
use super::save::real_folder;
use crate::desc::UnityCloth;
use crate::formats::{FileError, Inputs, composed, suggest, take_name};

/// The id of Unity's built-in Plane: 10 m square, 11 vertices a side.
const PLANE: i64 = 10209;
const PLANE_SIDE: usize = 11;

struct Importer<'a> {
    file: File<'a>,
    meshes: Vec<GivenMesh>,
    avatars: Vec<Avatar>,
    cloths: ArrayOfTables,
    colliders: ArrayOfTables,
    warnings: Vec<String>,
}

fn set(table: &mut Table, key: &str, setting: Setting) {
    table.extend(to_toml(&setting).map(|value| (key, value)));
}

/// Sets `rotate` and `translate`, and returns the scale.
fn place(table: &mut Table, matrix: Mat4) -> Vec3 {
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
    set(table, "rotate", Setting::Vector(Vec3::new(x, y, z).map(|angle| angle.to_degrees() + 0.0)));
    set(table, "translate", Setting::Vector(translation));
    scale
}

/// The scene, as if it were at `output`, and a warning for each thing that is not carried over. `mesh` is for every
/// cloth that is not Unity's Plane. If it has the bones of a skinned cloth, it becomes that cloth's character.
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
    let mut importer = Importer {
        file,
        meshes,
        avatars: Vec::new(),
        cloths: ArrayOfTables::new(),
        colliders: ArrayOfTables::new(),
        warnings: Vec::new(),
    };
    let mut failures = Vec::new();
    for (component, name) in components.iter().zip(&names) {
        match importer.add_cloth(component, name, &names) {
            Ok(wearer) => importer.add_colliders(component, name, wearer)?,
            Err(failure) => failures.push(failure),
        }
    }
    if importer.cloths.is_empty() {
        return Err(failures[0].clone());
    }
    let Importer { file, cloths, colliders, mut warnings, meshes, avatars } = importer;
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
    let character = |avatar: &Avatar| {
        let mut table = Table::from_iter([("name", &avatar.name), ("file", &meshes[avatar.mesh].path)]);
        set(&mut table, "scale", Setting::Number(avatar.scale()));
        place(&mut table, avatar.placement);
        // Unity's cloth meets only the colliders that it lists.
        table["colliders"] = value("none");
        ("character", table)
    };
    let tables = avatars.iter().map(character).chain(cloths.into_iter().map(|cloth| ("cloth", cloth)));
    let text = document_of(tables.chain(colliders.into_iter().map(|collider| ("collider", collider)))).to_string();
    let scene = Scene::read(&text, Assets::new(&inputs, output), output)
        .map_err(|error| FileError::new(path, error.message))?;
    Ok((scene, warnings))
}

/// Each cloth's name: that of its game object, with underscores added until no earlier cloth has it.
fn names_of(file: &File, components: &[Fields]) -> Result<Vec<String>, FileError> {
    let (mut names, mut taken) = (Vec::new(), HashSet::new());
    for component in components {
        let name = file.name(component)?.map_or("cloth".into(), |name| composed(&name));
        names.push(take_name(name, &mut taken));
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
    /// The place among the avatars of the one that a renderer is skinned to. Its name is none of the `taken`.
    fn wearer(&mut self, renderer: &Fields, taken: &[String]) -> Result<Option<usize>, FileError> {
        let Some(mut avatar) = Avatar::find(&self.file, renderer, &self.meshes)? else { return Ok(None) };
        Ok(Some(self.avatars.iter().position(|own| own.is_same(&avatar)).unwrap_or_else(|| {
            let mut taken = taken.iter().chain(self.avatars.iter().map(|own| &own.name)).cloned().collect();
            avatar.name = take_name(avatar.name, &mut taken);
            self.meshes[avatar.mesh].is_used = true;
            self.avatars.push(avatar);
            self.avatars.len() - 1
        })))
    }

    /// Returns its wearer. `names` are those of all the cloths.
    fn add_cloth(&mut self, fields: &Fields, name: &str, names: &[String]) -> Result<Option<usize>, FileError> {
        let mut cloth = Table::from_iter([("name", name)]);
        let renderer = self.file.sibling(fields, "SkinnedMeshRenderer")?;
        let order = self.add_mesh(fields, renderer.as_ref(), name, &mut cloth)?;
        let wearer = renderer.as_ref().map(|own| self.wearer(own, names)).transpose()?.flatten();
        let (matrix, avatar) = (self.file.world_matrix(fields)?, wearer.map(|own| &self.avatars[own]));
        // Distances are in the units of the cloth's own transform.
        let size = matrix.determinant().abs().cbrt() / avatar.map_or(1.0, Avatar::scale);
        if let Some(avatar) = avatar {
            cloth["character"] = value(&avatar.name);
        } else {
            let scale = place(&mut cloth, matrix);
            set(&mut cloth, "scale", Setting::Vector(scale));
        }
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
                wearer.is_none() && renderer.is_some_and(|renderer| !items(&renderer, "m_Bones").is_empty()),
                "its bones are not carried over; pass the avatar's FBX or glTF with --mesh, and unpack its prefab in Unity",
            ),
        ];
        self.warnings.extend(dropped.iter().filter(|(applies, _)| *applies).map(|(_, what)| format!("{name}: {what}")));
        self.cloths.push(cloth);
        Ok(wearer)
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
        let given = choose(&self.meshes, name, is_plane, count);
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
        let given = given.map(|own| &mut self.meshes[own]).ok_or_else(|| {
            fields.error(format!(
                "this Cloth's mesh is not in the file; export it as FBX, glTF or OBJ and pass it with --mesh {name}=FILE"
            ))
        })?;
        let (node, order) = given.part_for(name, count).ok_or_else(|| {
            fields.error(format!(
                "this Cloth has {count} particles, but {} has {}; pass the mesh that it was made for, with --mesh \
                 {name}=FILE",
                given.path,
                particles_of(&given.file).positions.len()
            ))
        })?;
        cloth["mesh"] = match node {
            Some(node) => value(InlineTable::from_iter([("file", given.path.as_str()), ("node", node)])),
            None => value(&given.path),
        };
        given.is_used = true;
        if !given.file.mesh.objects.is_empty() {
            set(cloth, "weld", Setting::Flag(true));
        }
        Ok(order)
    }
}
