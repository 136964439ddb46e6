//! `drapery train`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

#[derive(Args)]
pub struct TrainArgs {
    /// A TOML file or a gallery scene, with a character and a garment on it
    scene: PathBuf,
    /// The model. Until it is done, MODEL.checkpoint holds the run, and the same command goes on from there
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Take this many steps instead of the scene's own count
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    steps: Option<u32>,
    /// Start from this seed instead of the scene's own
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
}

#[cfg(not(feature = "train"))]
pub fn run(_: &TrainArgs) -> Result<()> {
    anyhow::bail!("this build cannot train; build or install it with `--features train`")
}

#[cfg(feature = "train")]
pub fn run(args: &TrainArgs) -> Result<()> {
    use std::time::{Duration, Instant};

    use crate::formats::{check_outputs, extension, read_network};
    use crate::scene::{Losses, Trainer};

    use crate::cli::run::{catch_interrupts, check_health, progress};

    const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(20);
    const REPORTS: u32 = 20;

    let checkpoint = args.output.with_added_extension("checkpoint");
    let mut trainer = Trainer::new(&args.scene, args.steps, args.seed)?;
    crate::cli::warn(trainer.warnings());
    check_outputs(&[args.output.clone(), checkpoint.clone()], &trainer.inputs())?;
    // A model may have any name, so the name alone does not keep a slip from replacing a mesh.
    let holds_something = args.output.metadata().is_ok_and(|about| about.len() > 0);
    if holds_something && extension(&args.output) != "safetensors" && read_network(&args.output).is_err() {
        anyhow::bail!(
            "{}: is no model, and would be lost; choose a name that ends in .safetensors",
            args.output.display()
        );
    }
    catch_interrupts()?;
    if checkpoint.exists() {
        trainer.resume(&checkpoint)?;
        eprintln!("going on from step {} of {}", trainer.progress()[0], checkpoint.display());
    }
    // A path that cannot be written is better found now than at the end.
    trainer.save_checkpoint(&checkpoint)?;
    let [first, steps] = trainer.progress();
    let (bar, mut saved, mut recent) =
        (progress(steps.saturating_sub(first).into(), "training"), Instant::now(), Vec::new());
    for step in first + 1..=steps {
        recent.push(trainer.step()?);
        bar.inc(1);
        if step % steps.div_ceil(REPORTS) == 0 || step == steps {
            let mean = Losses::mean(&std::mem::take(&mut recent));
            let Losses { stretch, shear, bending, collision, gravity, inertia, .. } = mean;
            let parts = [
                ("total", mean.total()),
                ("stretch", stretch),
                ("shear", shear),
                ("bending", bending),
                ("collision", collision),
                ("gravity", gravity),
                ("inertia", inertia),
            ];
            bar.suspend(|| {
                eprintln!(
                    "step {step}, mJ: {}",
                    parts.map(|(name, joules)| format!("{name} {:.2}", 1e3 * joules)).join(", ")
                )
            });
        }
        let interrupted = check_health().is_err();
        if trainer.is_at_checkpoint() && (interrupted || saved.elapsed() > BETWEEN_CHECKPOINTS) {
            trainer.save_checkpoint(&checkpoint)?;
            anyhow::ensure!(
                !interrupted,
                "interrupted at step {step}; run the same command to go on from {}",
                checkpoint.display()
            );
            saved = Instant::now();
        }
    }
    drop(bar);
    trainer.save(&args.output)?;
    std::fs::remove_file(&checkpoint)?;
    crate::cli::print(args.output.display())
}
