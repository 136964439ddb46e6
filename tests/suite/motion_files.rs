//! Motion captures as exporters write them, and clips that jump.

use drapery::formats::Rig as Skeleton;

use crate::rig::*;

fn text_of(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

/// The built-in figure at so many times in a clip, a tenth of a second apart.
fn figure_in(bvh: &str, count: usize) -> Vec<Vec<Vec3>> {
    let path = Folder::new();
    let text = format!(
        "[[character]]\nfile = 'builtin:figure'\ncolliders = 'none'\nanimation = '{}'",
        path.write("a.bvh", bvh).display()
    );
    let mut playback = play(&text);
    let pose = |_| {
        GPU.submit(|encoder| playback.advance(encoder, 0.1, None)).0.unwrap();
        positions(&playback.posed_vertices(0).unwrap())
    };
    (0..count).map(pose).collect()
}

/// With each row's numbers changed.
fn with_rows(bvh: &str, change: impl Fn(usize, &mut Vec<f32>)) -> String {
    let (head, rows) = bvh.split_at(bvh.find("Frame Time").map(|at| at + bvh[at..].find('\n').unwrap()).unwrap());
    let row = |(frame, row): (usize, &str)| {
        let mut values = row.split_whitespace().map(|word| word.parse().unwrap()).collect();
        change(frame, &mut values);
        values.iter().fold("\n".to_string(), |row, value| format!("{row}{value} "))
    };
    rows.trim().lines().enumerate().map(row).fold(head.into(), |all, row| all + &row)
}

#[test]
fn the_axes_of_a_file_and_of_its_joints_do_not_change_the_motion() {
    let walk = text_of("scenes/walk.bvh");
    // Only the root is turned, as when a Y-up rig is exported from a Z-up scene.
    let turned = with_rows(&walk, |_, row| (row[1], row[2], row[4]) = (-row[2], row[1], row[4] + 90.0));
    let expected = figure_in(&walk, 9).concat();
    let saved = ["z-up", "bone-axes"].map(|name| text_of(&format!("scenes/walk-{name}.bvh")));
    for (name, bvh) in ["Z up", "bone axes", "a turned root"].into_iter().zip(saved.into_iter().chain([turned])) {
        let gaps: Vec<f32> = figure_in(&bvh, 9).concat().iter().zip(&expected).map(|(a, b)| a.distance(*b)).collect();
        under(&format!("mean error with {name}, m"), gaps.iter().sum::<f32>() / gaps.len() as f32, 0.02);
    }
}

#[test]
fn a_figure_that_lies_on_the_floor_is_not_stood_up() {
    let lying = with_rows(&text_of("scenes/walk.bvh"), |_, row| {
        row.fill(0.0);
        (row[1], row[4]) = (10.0, 90.0);
    });
    under("height, m", largest(figure_in(&lying, 1)[0].iter().map(|at| at.y)), 0.5);
}

#[test]
fn rows_must_fit_the_channels_and_all_are_played() {
    let open = |name: &str| Skeleton::open_bvh(&fixture(&format!("inputs/{name}.bvh")));
    refused(open("wide-rows"), "wide-rows.bvh:48: this row has 13 numbers, but the skeleton has 12 channels");
    let more = open("more-rows").unwrap();
    assert!(more.clips()[0].1 == 0.5 && more.warnings()[0].contains("promises 2 frames, but the file holds 6"));

    let (stand, folder) = (text_of("inputs/stand.bvh"), Folder::new());
    let read = |text: String| Skeleton::open_bvh(&folder.write("a.bvh", text));
    let pose = open("stand").unwrap().pose(Some(0), 0.3);
    assert_eq!(open("shift-jis").unwrap().pose(Some(0), 0.3), pose);
    let named = read(stand.replace("ROOT Hips\n{", "ROOT rig:Bone#1 {").replace("0 90 0 ", "0 90 0\n")).unwrap();
    assert_eq!((named.joint_names()[0], named.pose(Some(0), 0.3)), ("rig:Bone#1", pose));
    refused(read(stand.replacen("0 90", "90", 1)), "this row has 11 numbers");
    refused(read(stand.replacen("0 90", "-1.#IND 90", 1)), "not a finite number");
}

/// The skirt's top speed in each frame, m/s.
fn skirt_speeds(bvh: &std::path::Path, frames: u32) -> Vec<f32> {
    let poses = poses(&mut play(&format!(
        "frames = {frames}\n[[character]]\nname = 'c'\nfile = 'builtin:figure'\ncolliders = 'capsules'\nanimation = '{}'\n\
         [[cloth]]\nmesh = 'builtin:coarse-skirt'\ncharacter = 'c'\npin = {{ top = 0.01 }}\nmodel = 'links'\nself_collision = false",
        bvh.display()
    )));
    poses.windows(2).map(|pair| farthest(&pair[0], &pair[1]) / FRAME).collect()
}

#[test]
fn a_seam_or_a_cut_in_a_clip_does_not_whip_the_cloth() {
    // Halfway through, the figure stands turned by 120°, and so it does at the end.
    let [standing, cut] = [0.0, 120.0].map(|turn| {
        let bvh = with_rows(&text_of("scenes/walk.bvh"), |frame, row| {
            row.fill(0.0);
            (row[1], row[5]) = (92.0, if frame < 15 { 0.0 } else { turn });
        });
        skirt_speeds(&Folder::new().write("a.bvh", bvh), 87)
    });
    let added = largest((30..59).map(|frame| cut[frame] - standing[frame]));
    under("speed that the cut adds, m/s", added, 0.2);
    under("speed over the seam, m/s", largest(cut[59..].iter().copied()), 1.5);
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn a_captured_walk_starts_over_no_faster_than_it_walks() {
    let speeds = skirt_speeds(&sample("motion/cmu_12_01_walk.bvh"), 300);
    under("speed at the seam, m/s", largest(speeds[255..].iter().copied()), largest(speeds[30..255].iter().copied()));
}
