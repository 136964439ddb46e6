//! A scene that is built, read when it is first needed, and run.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use drapery::Vertex;
use drapery::scene::{self as library, Bake, Run, Section, Setting};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use toml_edit::Value;

use crate::device::{Running, claim};
use crate::draft::{ArrayFile, Draft, to_table, to_toml};
use crate::mesh::{MeshArrays, points};
use crate::work::{self, Caller, Failure, Outcome};

const KINDS: [&str; 5] = ["cloth", "solid", "rope", "character", "collider"];
/// The others say what a collider is, which the solver was told at the start.
const LIVE_COLLIDER_KEYS: [&str; 4] = ["translate", "rotate", "friction", "static_friction"];

struct State {
    draft: Draft,
    adapter: Option<String>,
    /// `None` since the draft last changed.
    scene: Option<library::Scene>,
    /// What is stepped. A bake has a run of its own.
    running: Option<Running>,
    frame: u32,
    /// For the user; and as the library worded them.
    warnings: Vec<String>,
    warned_of: HashSet<String>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct BakeKeys {
    only: Vec<String>,
    frames: Option<u32>,
    start: u32,
    #[pyo3(item("loop"))]
    loops: bool,
    drawn: bool,
    half: bool,
}

/// Only the threads of [`work::run`] take the lock, so nothing waits for it with the GIL.
#[pyclass(frozen, module = "drapery._native")]
#[derive(Clone)]
pub struct Scene(Arc<Mutex<State>>);

fn setting(key: &str, value: &Value) -> Outcome<Setting> {
    let number =
        |value: &Value| value.as_float().or(value.as_integer().map(|whole| whole as f64)).map(|own| own as f32);
    let setting = match value {
        Value::Boolean(flag) => Some(Setting::Flag(*flag.value())),
        Value::String(name) => Some(Setting::Name(name.value().clone())),
        Value::Array(list) => list.iter().map(number).collect::<Option<_>>().map(Setting::Numbers),
        other => number(other).map(Setting::Number),
    };
    setting.ok_or_else(|| Failure::Other(format!("`{key}` must be a number, a flag, a name or a list of numbers")))
}

impl State {
    fn warn(&mut self, warnings: &[String]) {
        let new = warnings.iter().filter(|own| self.warned_of.insert(own.to_string()));
        self.warnings.extend(new.map(|own| self.draft.explain_text(own)));
    }

    fn scene(&mut self) -> Outcome<&library::Scene> {
        let scene = self.scene.take().map_or_else(|| self.draft.read(), Ok)?;
        self.warn(scene.warnings());
        Ok(self.scene.insert(scene))
    }

    fn edit(&mut self, change: impl FnOnce(&mut Draft) -> Outcome<()>) -> Outcome<()> {
        if self.frame > 0 {
            return Err(Failure::Other(
                "the scene has been stepped; call `reset` before you change its objects".into(),
            ));
        }
        change(&mut self.draft)?;
        (self.scene, self.running) = (None, None);
        Ok(())
    }

    /// Starts it, if it has not been.
    fn with_run<T>(&mut self, caller: &Caller, work: impl FnOnce(&mut Run) -> Outcome<T>) -> Outcome<T> {
        let _claim = claim(caller)?;
        let running = match self.running.take() {
            Some(running) => running,
            None => {
                let mut running = Running::start(self.scene()?.clone(), self.adapter.as_deref(), caller)?;
                self.warn(&running.warnings()?);
                running.step().map(|()| running)?
            }
        };
        let running = self.running.insert(running);
        running.device().vouch(work(running))
    }

    /// The table that has this name, and its place among those of its kind.
    fn find(&self, name: &str) -> Outcome<(&'static str, usize)> {
        let names = KINDS.map(|kind| (kind, self.draft.names(kind)));
        let found = names.iter().find_map(|(kind, all)| Some((*kind, all.iter().position(|own| own == name)?)));
        let known = || names.iter().flat_map(|own| &own.1).take(20).cloned().collect::<Vec<_>>().join(", ");
        found.ok_or_else(|| {
            Failure::Other(format!("`name` is {name:?}, but the scene has no such object; it has: {}", known()))
        })
    }

    fn section(&self, name: &str, key: &str) -> Outcome<Section> {
        Ok(match self.find(name)? {
            ("collider", _) if !LIVE_COLLIDER_KEYS.contains(&key) => {
                let live = LIVE_COLLIDER_KEYS.join(", ");
                return Err(Failure::Other(format!(
                    "`{key}` of a collider cannot change while it runs; only these can: {live}"
                )));
            }
            ("collider", index) => Section::Collider(index),
            ("character", index) => Section::Dynamics(index),
            (kind, index) => {
                let earlier = KINDS.iter().take_while(|own| **own != kind);
                Section::Cloth(index + earlier.map(|own| self.draft.names(own).len()).sum::<usize>())
            }
        })
    }
}

impl Scene {
    fn with_draft(draft: Draft, scene: Option<library::Scene>, adapter: Option<String>) -> Self {
        let mut state =
            State { draft, adapter, scene, running: None, frame: 0, warnings: Vec::new(), warned_of: HashSet::new() };
        state.warn(&Vec::from_iter(state.scene.iter().flat_map(|own| own.warnings()).cloned()));
        Self(Arc::new(Mutex::new(state)))
    }

    pub fn of(scene: library::Scene, adapter: Option<String>) -> Outcome<Self> {
        Ok(Self::with_draft(Draft::of(&scene)?, Some(scene), adapter))
    }

    /// After a panic only the draft can be trusted.
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(|poisoned| {
            let mut state = poisoned.into_inner();
            (state.running, state.frame) = (None, 0);
            self.0.clear_poison();
            state
        })
    }

    fn with<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&mut State, &Caller) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        let shared = self.clone();
        work::run(py, None, move |caller| {
            let mut state = shared.lock();
            caller.check().and_then(|()| work(&mut state, caller)).map_err(|failure| state.draft.explain(failure))
        })
    }

    /// Runs a copy from its start, without the lock, so that `progress` can use the scene. `check` comes before that,
    /// and returns warnings. `work` is given a function to report to.
    fn afresh<T: Send + 'static>(
        &self,
        py: Python,
        progress: Option<Bound<PyAny>>,
        check: impl FnOnce(&library::Scene) -> Outcome<Vec<String>> + Send + 'static,
        work: impl FnOnce(&mut Run, &dyn Fn(u32, u32) -> Outcome<()>) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        let shared = self.clone();
        work::run(py, progress, move |caller| {
            let run = || {
                let (scene, adapter) = {
                    let mut state = shared.lock();
                    (state.scene()?.clone(), state.adapter.clone())
                };
                let (warnings, _claim) = (check(&scene)?, claim(caller)?);
                let mut running = Running::start(scene, adapter.as_deref(), caller)?;
                shared.lock().warn(&[warnings, running.warnings()?].concat());
                let device = running.device();
                device.vouch(work(&mut running, &|done, steps| device.vouch(caller.report(done, steps))))
            };
            run().map_err(|failure| shared.lock().draft.explain(failure))
        })
    }
}

fn mesh_of(run: &Run, object: usize, vertices: &[Vertex]) -> Outcome<MeshArrays> {
    let scene = run.playback.scene();
    let (_, file) =
        scene.objects().nth(object).ok_or_else(|| Failure::Other(format!("there is no object {object}")))?;
    MeshArrays::new(file, vertices.iter().map(|vertex| vertex.position / scene.cache_unit()))
}

#[pymethods]
impl Scene {
    #[new]
    fn new(py: Python, keys: Bound<PyDict>, files: Vec<ArrayFile>, adapter: Option<String>) -> PyResult<Self> {
        let keys = to_table(&keys)?;
        work::run(py, None, move |_| Ok(Self::with_draft(Draft::new(keys, files)?, None, adapter)))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf, adapter: Option<String>) -> PyResult<Self> {
        work::run(py, None, move |_| Self::of(library::Scene::open(&path)?, adapter))
    }

    fn add(&self, py: Python, kind: String, keys: Bound<PyDict>, files: Vec<ArrayFile>) -> PyResult<()> {
        let keys = to_table(&keys)?;
        self.with(py, move |state, _| state.edit(|draft| draft.add(&kind, keys, files)))
    }

    fn remove(&self, py: Python, name: String) -> PyResult<()> {
        self.with(py, move |state, _| {
            let (kind, index) = state.find(&name)?;
            state.edit(|draft| {
                draft.remove(kind, index);
                Ok(())
            })
        })
    }

    fn names(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |state, _| Ok(KINDS.iter().flat_map(|kind| state.draft.names(kind)).collect()))
    }

    /// Frames a second, and the length of a run.
    fn clock(&self, py: Python) -> PyResult<(f64, u32)> {
        self.with(py, |state, _| state.scene().map(|scene| (scene.fps(), scene.frames())))
    }

    fn frame(&self, py: Python) -> PyResult<u32> {
        self.with(py, |state, _| Ok(state.frame))
    }

    /// Those from this one on.
    fn warnings(&self, py: Python, first: usize) -> PyResult<Vec<String>> {
        self.with(py, move |state, _| Ok(state.warnings.iter().skip(first).cloned().collect()))
    }

    fn step(&self, py: Python, frames: u32) -> PyResult<()> {
        self.with(py, move |state, caller| {
            for _ in 0..frames {
                // A frame in which something broke down has still passed.
                let stepped = state.with_run(caller, |run| Ok(run.step()))?;
                state.frame += 1;
                stepped?;
            }
            Ok(())
        })
    }

    fn reset(&self, py: Python) -> PyResult<()> {
        self.with(py, |state, _| {
            (state.running, state.frame) = (None, 0);
            Ok(())
        })
    }

    /// Of an object; or else of the wind, or the world.
    fn set(&self, py: Python, name: Option<String>, of_wind: bool, key: String, value: Bound<PyAny>) -> PyResult<()> {
        let value = to_toml(&value)?;
        self.with(py, move |state, caller| {
            let unnamed = if of_wind { Section::Wind } else { Section::World };
            let section = name.map_or(Ok(unnamed), |name| state.section(&name, &key))?;
            let scene = state.with_run(caller, |run| {
                // The cause is in the argument, and not at some line.
                let refused = |error: drapery::formats::FileError| Failure::Other(error.message);
                run.playback.set(section, &key, &setting(&key, &value)?).map_err(refused)?;
                Ok(run.playback.scene().clone())
            })?;
            state.draft.follow(&scene)?;
            state.scene = Some(scene);
            Ok(())
        })
    }

    /// Positions or normals, of one object or of every cloth, solid and rope.
    fn vertices<'py>(&self, py: Python<'py>, name: Option<String>, normals: bool) -> PyResult<Bound<'py, PyAny>> {
        let values = self.with(py, move |state, caller| {
            state.with_run(caller, |run| {
                let (scene, mut values) = (run.playback.scene(), Vec::new());
                let objects =
                    name.map(|name| scene.find(&name)).transpose()?.map_or(0..scene.cloths().len(), |own| own..own + 1);
                let (pose, scene) = (run.pose(objects.clone())?, run.playback.scene());
                let value =
                    |vertex: &Vertex| if normals { vertex.normal } else { vertex.position / scene.cache_unit() };
                for (vertices, (_, file)) in pose.iter().zip(scene.objects().skip(objects.start)) {
                    values.extend(vertices.iter().take(file.vertex_count).map(value));
                }
                Ok(values)
            })
        })?;
        let count = values.len();
        points(py, values, &[count])
    }

    fn mesh(&self, py: Python, name: String) -> PyResult<MeshArrays> {
        self.with(py, move |state, caller| {
            state.with_run(caller, |run| {
                let object = run.playback.scene().find(&name)?;
                let vertices = run.pose([object])?.concat();
                mesh_of(run, object, &vertices)
            })
        })
    }

    /// With no `output`, it returns the poses.
    fn bake<'py>(
        &self,
        py: Python<'py>,
        keys: BakeKeys,
        output: Option<PathBuf>,
        progress: Option<Bound<PyAny>>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let mut bake = Bake::default();
        (bake.only, bake.frames, bake.start) = (keys.only, keys.frames, keys.start);
        (bake.loops, bake.drawn, bake.half) = (keys.loops, keys.drawn, keys.half);
        let checked = bake.clone();
        let check = move |scene: &library::Scene| Ok(checked.check(scene)?);
        let baked = self.afresh(py, progress, check, move |run, report| {
            let progress = |_: &mut Run, frame, last| report(frame, last);
            match output {
                Some(output) => bake.write(run, &output, progress).map(|()| None),
                None => bake.positions(run, progress).map(Some),
            }
        })?;
        let array = |(all, poses): (Vec<_>, usize)| {
            let vertices = all.len() / poses;
            points(py, all, &[poses, vertices])
        };
        baked.map(array).transpose()
    }

    /// What to multiply each cloth's scale by, if it is far from that of the body with the same place in `bodies`.
    fn misfits(&self, py: Python, bodies: Vec<String>) -> PyResult<Vec<Option<f32>>> {
        self.with(py, move |state, _| {
            let scene = state.scene()?;
            bodies.iter().enumerate().map(|(cloth, body)| Ok(scene.fitting_scale(cloth, scene.find(body)?))).collect()
        })
    }

    /// For each cloth: its mesh, whether it came to rest, and how many of its pieces have left its body.
    fn settle(
        &self,
        py: Python,
        bodies: Vec<String>,
        frames: u32,
        progress: Option<Bound<PyAny>>,
    ) -> PyResult<Vec<(MeshArrays, bool, usize)>> {
        let settle = move |run: &mut Run, report: &dyn Fn(u32, u32) -> Outcome<()>| {
            let settled = run.settle(frames, |frame| report(frame, frames))?;
            let outcome = |(cloth, (own, body)): (usize, (&library::Settled, &String))| {
                let fallen = run.playback.fallen_pieces(cloth, &own.vertices, run.playback.scene().find(body)?);
                Ok((mesh_of(run, cloth, &own.vertices)?, own.is_still, fallen))
            };
            settled.iter().zip(&bodies).enumerate().map(outcome).collect()
        };
        self.afresh(py, progress, |_| Ok(Vec::new()), settle)
    }

    fn save(&self, py: Python, path: PathBuf, overwrite: bool) -> PyResult<()> {
        self.with(py, move |state, _| {
            let scene = state.scene()?.clone();
            if !overwrite && path.exists() && !scene.is_saved_at(&path) {
                let fix = "pass `overwrite=True`, or choose another name";
                return Err(Failure::Other(format!("{}: is there already, and would be lost; {fix}", path.display())));
            }
            state.draft.write_files(&scene, &path)?;
            Ok(scene.save_over(&path)?)
        })
    }
}
