//! `drapery bench`.

mod accuracy;
mod report;
mod rows;

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use self::rows::Row;
use crate::cli::run::{check_health, open_gpu, progress, require_extension};
use crate::formats::check_outputs;
use crate::scene::{Case, Gpu, Workload, time_fog};
use crate::solver::Schedule;

const FRAMES: u32 = 120;
const CHURN_FRAMES: u32 = 300;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Name {
    Crowd,
    Mixed,
    Sheet,
    Avatars,
    /// What `--auto-model` makes of avatars.
    #[value(skip)]
    AutoAvatars,
    Dressed,
    Outfit,
    Jostle,
    Pile,
    Woven,
    Hang,
    Bones,
    Solids,
    Neural,
    Churn,
    City,
    Town,
    Accuracy,
    Fog,
}

#[derive(Args)]
pub struct BenchArgs {
    /// The case to time [default: crowd, mixed, sheet and avatars]
    case: Option<Name>,
    /// Cloths, avatars or solids in the case [default: 12; mixed 200; bones 1000; city 10000; outfit and solids 1; neural 1 to 1000]
    #[arg(long, value_name = "N")]
    cloths: Option<u32>,
    /// Vertices on a side of sheet, hang or pile; the most, for accuracy [default: 256; pile 316; accuracy 512]
    #[arg(long, value_name = "N")]
    side: Option<u32>,
    /// Frames to take the medians of [default: 120; churn 300; 12 for a report on a software driver]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Time one schedule alone
    #[arg(long, value_parser = ["tuned", "per-colour"])]
    schedule: Option<String>,
    /// For avatars: let the fabric choose the model and frequency, instead of links
    #[arg(long)]
    auto_model: bool,
    /// For accuracy: also draw the results
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Time each kernel instead of the whole frame
    #[arg(long)]
    kernels: bool,
    /// Time every case, and write the table for this adapter
    #[arg(long, value_name = "FILE.md", conflicts_with_all = ["case", "cloths", "side", "plot", "kernels", "json"])]
    report: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn lower(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

impl Name {
    fn case(self) -> String {
        lower(if self == Self::AutoAvatars { Self::Avatars } else { self })
    }

    fn has_side(self) -> bool {
        matches!(self, Self::Sheet | Self::Pile | Self::Hang | Self::Accuracy)
    }

    /// Each way of running it at this size, with its label.
    fn runs(self, size: Option<u32>, only: Option<&str>) -> Vec<(&'static str, Case, Schedule)> {
        let (case, usual): (fn(u32) -> Case, u32) = match self {
            Self::Crowd => (Case::Crowd, 12),
            Self::Mixed => (Case::Mixed, 200),
            Self::Sheet => (Case::Sheet, 256),
            Self::Avatars => (Case::Avatars, 12),
            Self::AutoAvatars => (Case::AutoAvatars, 12),
            Self::Dressed => (Case::Dressed, 12),
            Self::Outfit => (Case::Outfit, 1),
            Self::Jostle => (Case::Jostle, 12),
            Self::Pile => (Case::Pile, 316),
            Self::Woven => (Case::Woven, 12),
            Self::Hang => (Case::Hang, 256),
            Self::Bones => (Case::Bones, 1000),
            Self::Solids => (Case::Solids, 1),
            Self::Town => (Case::Town, 12),
            // Warming and budgets are for the tuned schedule.
            Self::Churn => return vec![("tuned", Case::Churn, Schedule::Tuned)],
            Self::City => return vec![("tuned", Case::City(size.unwrap_or(10_000)), Schedule::Tuned)],
            Self::Neural => {
                let counts = size.map_or(vec![1, 10, 100, 1000], |count| vec![count]).into_iter();
                let ways = counts.flat_map(|count| [("neural", Case::Neural(count)), ("tuned", Case::Skirts(count))]);
                return ways.map(|(label, case)| (label, case, Schedule::Tuned)).collect();
            }
            Self::Accuracy | Self::Fog => return Vec::new(),
        };
        let schedules = [("tuned", Schedule::Tuned), ("per-colour", Schedule::PerColour)].into_iter();
        let wanted = schedules.filter(|(label, _)| only.is_none_or(|only| only == *label));
        wanted.map(|(label, schedule)| (label, case(size.unwrap_or(usual)), schedule)).collect()
    }
}

/// How the cases are run.
struct Bench<'a> {
    gpu: &'a Gpu,
    frames: u32,
    schedule: Option<&'a str>,
    /// Depth takes a second run.
    measures_depth: bool,
}

impl Bench<'_> {
    fn measure(&self, name: Name, size: Option<u32>) -> Result<Vec<Row>> {
        let (gpu, frames) = (self.gpu, self.frames);
        if name == Name::Fog {
            let bar = progress(13 * u64::from(frames), "fog");
            let row = |(fog, timing): (Option<crate::render::Fog>, _)| {
                let schedule = fog.map_or("none".into(), |fog| format!("{} {}", lower(fog.stage), lower(fog.curve)));
                Row { case: lower(name), schedule, timing, depth_max: None }
            };
            return Ok(time_fog(gpu, frames, || bar.inc(1))?.into_iter().map(row).collect());
        }
        let mut rows = Vec::new();
        for (label, case, schedule) in name.runs(size, self.schedule) {
            let bar = progress(frames.into(), &format!("{} {label}", lower(name)));
            let start = || Workload::new(case, &gpu.device, schedule);
            let timing = start()?.time(gpu, frames, || bar.inc(1));
            check_health()?;
            let depth_max = if self.measures_depth { start()?.depth_max(gpu, frames)? } else { None };
            rows.push(Row { case: name.case(), schedule: label.into(), timing: timing?, depth_max });
        }
        Ok(rows)
    }

    fn time_kernels(&self, name: Name, size: Option<u32>) -> Result<Vec<Value>> {
        let mut rows = Vec::new();
        for (label, case, schedule) in name.runs(size, self.schedule) {
            let kernels = Workload::new(case, &self.gpu.device, schedule)?.time_kernels(self.gpu, self.frames);
            check_health()?;
            rows.extend(kernels?.into_iter().map(|(kernel, dispatches, gpu_ms)| {
                json!({ "case": name.case(), "schedule": label, "adapter": self.gpu.name(), "kernel": kernel,
                    "dispatches": dispatches, "gpu_ms": gpu_ms })
            }));
        }
        Ok(rows)
    }
}

fn check_flags(args: &BenchArgs, names: &[Name]) -> Result<()> {
    let misplaced = [
        (
            "--cloths",
            args.cloths.is_some()
                && names.iter().all(|name| name.has_side() || matches!(name, Name::Fog | Name::Churn)),
        ),
        ("--side", args.side.is_some() && !names.iter().any(|name| name.has_side())),
        ("--schedule", args.schedule.is_some() && matches!(args.case, Some(Name::Fog | Name::Accuracy | Name::Neural))),
        (
            "--schedule",
            args.schedule.as_deref() == Some("per-colour") && matches!(args.case, Some(Name::Churn | Name::City)),
        ),
        ("--frames", args.frames.is_some() && args.case == Some(Name::Accuracy)),
        ("--auto-model", args.auto_model && args.case != Some(Name::Avatars)),
        ("--plot", args.plot.is_some() && args.case != Some(Name::Accuracy)),
        ("--kernels", args.kernels && matches!(args.case, Some(Name::Fog | Name::Accuracy))),
    ];
    if let Some((flag, _)) = misplaced.iter().find(|entry| entry.1) {
        bail!("{flag} does not apply to {}; leave it out", lower(names[0]));
    }
    args.plot.iter().try_for_each(|plot| require_extension(plot, "svg", "a plot"))?;
    args.report.iter().try_for_each(|report| require_extension(report, "md", "a report"))?;
    Ok(check_outputs(&[args.plot.as_slice(), args.report.as_slice()].concat(), &[])?)
}

pub fn run(args: &BenchArgs, adapter: Option<&str>) -> Result<()> {
    let names = args.case.map_or(vec![Name::Crowd, Name::Mixed, Name::Sheet, Name::Avatars], |name| vec![name]);
    check_flags(args, &names)?;
    args.report.as_deref().map_or(Ok(()), report::check_replaceable)?;
    let gpu = &open_gpu(adapter)?;
    if args.case == Some(Name::Accuracy) {
        return accuracy::run(gpu, args.side.unwrap_or(512), args.json, args.plot.as_deref());
    }
    if let Some(path) = &args.report {
        return report::write(gpu, path, args.frames, args.schedule.as_deref());
    }
    let bench = Bench {
        gpu,
        frames: args.frames.unwrap_or(if args.case == Some(Name::Churn) { CHURN_FRAMES } else { FRAMES }),
        schedule: args.schedule.as_deref(),
        measures_depth: args.json,
    };
    let names = if args.auto_model { vec![Name::AutoAvatars] } else { names };
    let sized = names.into_iter().map(|name| (name, if name.has_side() { args.side } else { args.cloths }));
    if args.kernels {
        let rows = sized.map(|(name, size)| bench.time_kernels(name, size)).collect::<Result<Vec<_>>>()?;
        return rows::print_kernels(gpu, rows.concat(), args.json);
    }
    let rows = sized.map(|(name, size)| bench.measure(name, size)).collect::<Result<Vec<_>>>()?;
    rows::print(gpu, &rows.concat(), args.json)
}
