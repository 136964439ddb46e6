//! Puts one more garment on a character of an open scene.

use std::path::Path;

use toml_edit::{Array, Item, Table, TableLike, Value, value};

use super::files::painted_mesh;
use super::{Garment, load, prepare, tables};
use crate::dressing::Fitting;
use crate::formats::{FileError, MeshFile, SideFile, is_mesh_file, is_same_name};
use crate::scene::draft::character_table;
use crate::scene::edit::{Section, table_of};
use crate::scene::file::decimal;
use crate::scene::objects::Assets;
use crate::scene::{Draft, Scene};

/// Metres. A pose that would move what is already worn by more than this is not taken.
const MOST_DISTURBANCE: f32 = 0.01;

fn set_if_absent(table: &mut dyn TableLike, key: &str, own: impl Into<Value>) {
    table.entry(key).or_insert(value(own));
}

impl Scene {
    fn wearer(&self) -> Option<usize> {
        self.characters.iter().position(|character| character.collides())
    }

    /// Whether a file is a garment, and there is someone here to wear it.
    pub(crate) fn can_wear(&self, path: &Path) -> bool {
        let is_sheet =
            |file: MeshFile| !file.is_character() && file.tetrahedra.is_empty() && !file.mesh.faces.is_empty();
        let is_mesh =
            || is_mesh_file(path) && MeshFile::load(&crate::formats::Inputs::on_disk(), path).is_ok_and(is_sheet);
        self.wearer().is_some() && (super::is_pattern(path) || is_mesh())
    }

    /// Fits it over what the first character wears. Its fitted mesh is held in memory until the scene is saved.
    pub(crate) fn wearing(&self, path: &Path, progress: &mut dyn FnMut()) -> Result<Draft, FileError> {
        let index = self.wearer().ok_or_else(|| FileError::new(&self.path, "has no character to dress"))?;
        let (character, given) = (&self.characters[index], Garment::new(path));
        let (mut file, is_pattern) = load(&given, &self.path, &mut Assets::new(&self.inputs, &self.path))?;
        let garment = [prepare(&given, &file, is_pattern)?];
        let worn = (0..self.cloths.len()).filter(|&own| self.cloths[own].character == Some(index));
        let worn = Vec::from_iter(worn.filter(|&own| !self.cloths[own].is_part_of_wearer));
        let (body, refused) = (character.firm_body(), |why| FileError::new(path, why));
        let of_wearer = |why: String| FileError::new(&self.path, format!("{} {why}", character.name));

        let mut fitting = Fitting::new(&character.file.rig, &body, &garment, None).map_err(of_wearer)?;
        let posture = fitting.posture(&character.rig);
        let is_disturbed = worn.iter().map(|&own| &self.cloths[own].file.mesh).any(|mesh| {
            mesh.skinned(&posture)
                .iter()
                .zip(&mesh.positions)
                .any(|(a, b)| a.distance(*b) * fitting.unit > MOST_DISTURBANCE)
        });
        let keeps_pose = is_disturbed || character.pattern_fit.is_some();
        if keeps_pose {
            fitting = Fitting::in_posture(&character.file.rig, &body, &character.posture_as_fitted());
        }
        worn.iter().for_each(|&own| fitting.wear(&self.cloths[own].file.mesh));
        let fitted = fitting.put_on(&garment[0], &file.mesh, &[], progress).map_err(refused)?;

        let names = (1..).map(|number| if number == 1 { given.name() } else { format!("{}{number}", given.name()) });
        let is_free = |name: &String| self.objects().all(|own| !is_same_name(own.0, name));
        let name = names.take(self.objects().count() + 1).find(is_free).unwrap_or_default();
        file.mesh = fitted.mesh.clone();
        let (text, mut files) = painted_mesh(&name, &file, &fitted).map_err(|error| FileError::new(path, error))?;
        files.insert(0, SideFile::new("obj", text));
        let layer = worn.iter().map(|&own| self.settings.params[own].layer as usize + 1).max();
        let mut cloth = tables::cloth([&name, &files[0].name, &character.name], &given, layer, &file, &fitted);

        let mut document = self.document()?;
        set_if_absent(document.as_table_mut(), "preroll", tables::PREROLL);
        // With a mesh among the garments, nothing is chosen for the patterns, so what was chosen is written down.
        for (&own, fit) in worn.iter().flat_map(|own| Some(own).zip(character.pattern_fit.as_ref())) {
            if let Some(table) = table_of(&mut document, Section::Cloth(own)).filter(|own| !own.contains_key("scale")) {
                set_if_absent(table, "translate", Array::from_iter([0.0, fit.rise, 0.0].map(decimal)));
            }
        }
        if let Some(table) = character_table(&mut document, index) {
            let mut own = Table::from_iter(character.pattern_fit.clone().map(|fit| ("fitting_pose", fit.fitting_pose)));
            tables::add_fitting(&mut own, &fitting, &character.file.rig);
            set_if_absent(table, "name", &character.name);
            set_if_absent(table, "friction", tables::FRICTION);
            if !keeps_pose {
                table.remove("fitting_pose");
            }
            own.into_iter().for_each(|(key, item)| _ = table.entry(&key).or_insert(item));
        }
        let draft_with = |cloth: &Table| {
            let mut document = document.clone();
            match document.entry("cloth").or_insert(toml_edit::array()) {
                Item::ArrayOfTables(all) => all.push(cloth.clone()),
                inline => inline.as_array_mut().into_iter().for_each(|all| all.push(cloth.clone().into_inline_table())),
            }
            let mut draft = self.draft_of(&document);
            draft.inputs = self.inputs.holding(files.clone());
            draft
        };
        let first = draft_with(&cloth).read()?;
        tables::stiffen(&mut cloth, &first, first.find(&name)?);
        Ok(draft_with(&cloth))
    }
}
