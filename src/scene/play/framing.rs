//! Where the camera and the ground go when a scene does not say.

use glam::Vec3;

use super::playback::Playback;
use crate::desc::Shape;
use crate::formats::FileError;
use crate::mesh::{Vertex, bounds};
use crate::render::{Camera, Fog, View};
use crate::scene::edit::Section;
use crate::scene::file::{Ground, Setting};

/// From the target to the eye.
const OUTLOOK: Vec3 = Vec3::new(0.6, 0.32, 0.85);

impl Playback {
    /// The object that the camera follows. With no camera, that is the first character.
    fn followed(&self) -> Option<usize> {
        let scene = self.scene();
        let first_character =
            (scene.settings.camera.is_none() && !scene.characters.is_empty()).then_some(scene.cloths.len());
        scene.settings.follow.as_ref().and_then(|name| scene.find(name).ok()).or(first_character)
    }

    /// How far the object that the camera follows has gone since the start.
    pub fn camera_travel(&self) -> Vec3 {
        let at = |object, time| self.scene().transform(object, time).translation;
        self.followed().map_or(Vec3::ZERO, |object| at(object, self.time()) - at(object, 0.0))
    }

    /// Writes a camera into the scene, as it stands at time 0. It goes on following what it followed. Keys that it does
    /// not change stay as they were written.
    pub fn keep_camera(&mut self, camera: Camera) -> Result<(), FileError> {
        let (scene, old) = (self.scene(), self.scene().settings.camera);
        let followed = self.followed().filter(|_| scene.settings.follow.is_none());
        let follow =
            followed.and_then(|object| scene.objects().nth(object)).map(|(name, _)| Setting::Name(name.into()));
        let keys = |camera: Camera| {
            [
                ("target", Setting::Vector(camera.target)),
                ("eye", Setting::Vector(camera.eye)),
                ("fov", Setting::Number(camera.fov)),
            ]
        };
        follow.map_or(Ok(()), |name| self.set(Section::Camera, "follow", &name))?;
        for key in keys(camera) {
            // An `eye` that is left out moves with the `target`, so each is compared as the others leave it.
            if old.and(self.scene().settings.camera).is_none_or(|now| !keys(now).contains(&key)) {
                self.set(Section::Camera, key.0, &key.1)?;
            }
        }
        Ok(())
    }

    /// Points that the picture should hold. Without `cloths`, they allow for each cloth falling from its pins.
    fn landmarks(&self, cloths: &[Vec<Vertex>]) -> Vec<Vec3> {
        let (scene, time) = (self.scene(), self.time());
        let mut points: Vec<Vec3> = cloths.iter().flatten().map(|vertex| vertex.position).collect();
        for (index, cloth) in scene.cloths.iter().enumerate().filter(|_| cloths.is_empty()) {
            let (place, rest) = (scene.transform(index, time), &cloth.file.mesh.positions);
            points.extend(rest.iter().map(|&at| place.apply(at)));
            let fallen = cloth
                .shape
                .pins()
                .iter()
                .map(|&pin| place.apply(rest[pin as usize]) - Vec3::Y * cloth.shape.anchors.drop);
            points.extend(fallen.filter(|_| cloth.character.is_none()));
        }
        for character in &scene.characters {
            points.extend(character.skinned(&character.body.mesh, &[], time).iter().map(|vertex| vertex.position));
        }
        let (colliders, solids) = (self.world_colliders(), scene.mesh_colliders.iter());
        let solids: Vec<Vec3> = solids
            .flat_map(|mesh_collider| {
                mesh_collider
                    .file
                    .mesh
                    .positions
                    .iter()
                    .map(|&at| colliders[mesh_collider.collider].1.transform_point3(at))
            })
            .collect();
        // A collider far larger than the cloth is scenery.
        let (low, high) = bounds(points.iter().copied());
        let (centre, reach) = (low.midpoint(high), low.distance(high));
        points.extend(solids.into_iter().filter(|at| at.distance(centre) < 1.5 * reach));
        for (shape, matrix) in colliders.into_iter().take(scene.settings.colliders.len()) {
            let Some(corners) = shape.bounds() else { continue };
            points.extend(
                corners
                    .map(|corner| matrix.transform_point3(corner))
                    .into_iter()
                    .filter(|at| at.distance(centre) < 1.5 * reach),
            );
        }
        points
    }

    /// The scene's camera, ground and fog now. A scene with no camera gets one that frames `cloths`, the vertices read
    /// back; pass none to frame where the cloths are likely to go.
    pub fn view(&self, cloths: &[Vec<Vertex>]) -> View {
        let scene = self.scene();
        let (low, high) = bounds(self.landmarks(cloths));
        let (centre, size, travel) = (low.midpoint(high), low.distance(high).max(1e-3), self.camera_travel());
        let given = scene.settings.keyed_camera.at(self.time()).or(scene.settings.camera).map(|camera| Camera {
            eye: camera.eye + travel,
            target: camera.target + travel,
            ..camera
        });
        let floors = self.world_colliders().into_iter().zip(&scene.settings.colliders);
        let floors =
            floors.filter_map(|((shape, matrix), source)| Some((level_height(&shape, &matrix)?, source.visible)));
        let floor = floors.max_by(|a, b| a.0.total_cmp(&b.0));
        let ground = match scene.settings.ground {
            Ground::Chosen => match floor {
                Some((height, visible)) => visible.then_some(height),
                None => Some(scene.feet().unwrap_or(low.y - 0.1 * size)),
            },
            Ground::At(height) => Some(height),
            Ground::None => None,
        };
        let faces_back = scene.characters.first().is_some_and(|character| character.rig.faces_back);
        let outlook = if faces_back { OUTLOOK.with_z(-OUTLOOK.z) } else { OUTLOOK };
        let camera = given.unwrap_or(Camera::new(centre + outlook.normalize() * 1.65 * size, centre));
        View { ground, fog: self.fog(), more_fog: self.more_fog(), ..View::new(camera) }
    }

    /// The scene's fogs after the first.
    pub fn more_fog(&self) -> Vec<Fog> {
        self.scene().settings.fog.iter().skip(1).map(|fog| fog.at(self.time())).collect()
    }

    /// The scene's first fog.
    pub fn fog(&self) -> Option<Fog> {
        self.scene().settings.fog.first().map(|fog| fog.at(self.time()))
    }
}

/// The height of a plane that faces up, which the ground stands in for.
pub(crate) fn level_height(shape: &Shape, matrix: &glam::Mat4) -> Option<f32> {
    let Shape::Plane { point, normal } = *shape else { return None };
    (matrix.transform_vector3(normal).normalize().y > 0.99999).then(|| matrix.transform_point3(point).y)
}
