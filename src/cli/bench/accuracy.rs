//! `drapery bench accuracy`.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;
use serde_json::{Value, json};

use crate::cli::run::{check_health, progress};
use crate::formats::write_file;
use crate::scene::{Accuracy, Gpu, measure_accuracy};

const COLORS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167)];

/// A panel for each size, with a line for each method.
fn plot(runs: &[Accuracy], adapter: &str) -> Result<String> {
    let (mut svg, sizes) = (String::new(), runs.chunk_by(|a, b| a.side == b.side).collect::<Vec<_>>());
    let page = SVGBackend::with_string(&mut svg, (320 * sizes.len() as u32, 360)).into_drawing_area();
    page.fill(&WHITE)?;
    let panels = page.titled(adapter, ("sans-serif", 14))?.split_evenly((1, sizes.len()));
    for (panel, runs) in panels.iter().zip(sizes) {
        let (least, most) =
            runs.iter().fold((f64::MAX, 0f64), |(least, most), run| (least.min(run.wall_ms), most.max(run.wall_ms)));
        let mut chart = ChartBuilder::on(panel)
            .caption(format!("{0} × {0}", runs[0].side), ("sans-serif", 18))
            .margin(10)
            .x_label_area_size(40)
            .y_label_area_size(55)
            .build_cartesian_2d((least / 2.0..most * 2.0).log_scale(), (1e-3..100.0).log_scale())?;
        chart.configure_mesh().max_light_lines(0).x_labels(4).x_desc("ms a frame").y_desc("added stretch, %").draw()?;
        for (runs, color) in runs.chunk_by(|a, b| a.method == b.method).zip(COLORS) {
            let points = runs.iter().map(|run| (run.wall_ms, (100.0 * f64::from(run.error)).clamp(1e-3, 100.0)));
            chart
                .draw_series(LineSeries::new(points, color.filled().stroke_width(2)).point_size(3))?
                .label(runs[0].method)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 16, y)], color.stroke_width(2)));
        }
        chart.configure_series_labels().position(SeriesLabelPosition::LowerLeft).draw()?;
    }
    drop((panels, page));
    Ok(svg)
}

/// Sheets of 32 vertices a side, and of twice as many until `largest`.
pub fn run(gpu: &Gpu, largest: u32, as_json: bool, picture: Option<&Path>) -> Result<()> {
    let sides: Vec<u32> = (5..=11).map(|power| 1 << power).filter(|&side| side < largest).chain([largest]).collect();
    let (bar, mut runs) = (progress(12 * sides.len() as u64, "accuracy"), Vec::new());
    for side in sides {
        runs.extend(measure_accuracy(gpu, side, || bar.inc(1))?);
        check_health()?;
    }
    drop(bar);
    picture.map_or(Ok(()), |path| Ok::<_, anyhow::Error>(write_file(path, plot(&runs, &gpu.name())?.as_bytes())?))?;
    if as_json {
        let row = |run: &Accuracy| {
            let Accuracy { method, side, frequency, dispatches, wall_ms, error, .. } = run;
            json!({ "case": "accuracy", "adapter": gpu.name(), "method": method, "particles": side * side,
                "frequency": frequency, "dispatches": dispatches, "wall_ms": wall_ms, "error": error })
        };
        return crate::cli::print(format!("{:#}", Value::from_iter(runs.iter().map(row))));
    }
    crate::cli::print(format!("{}\nside  method             Hz dispatches   wall ms  added stretch", gpu.name()))?;
    runs.iter().try_for_each(|Accuracy { method, side, frequency, dispatches, wall_ms, error, .. }| {
        crate::cli::print(format!(
            "{side:<6}{method:<11}{frequency:>10}{dispatches:>11}{wall_ms:>10.2}  {:.3}%",
            100.0 * error
        ))
    })
}
