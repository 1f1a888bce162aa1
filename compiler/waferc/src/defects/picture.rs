//! Draws a wafer, for a terminal or as SVG. No text of the user's goes into either.

use std::collections::HashMap;
use std::ops::Range;

use waferc_fabric::routing::Direction;
use waferc_place::Rect;

use super::Survey;

/// The most characters across and down. A character is about twice as high as it is wide.
const TEXT_SIZE: [u32; 2] = [68, 36];
const LEGEND: &str = "# hole   x dead PEs   + dead link   . largest region   | - its relays   (blank) spare";
/// The longer side of the wafer in the SVG, in pixels.
const PIXELS: f64 = 900.0;

impl Survey<'_> {
    /// A picture in characters. Each shows any hole among its PEs, and other defects if they reach a hundredth.
    pub fn to_text(&self) -> String {
        let [width, height] = self.map.size();
        let down = height.div_ceil(TEXT_SIZE[1]).max((2 * width).div_ceil(TEXT_SIZE[0]));
        let (across, repeat) = (down.div_ceil(2), if down == 1 { 2 } else { 1 });
        let mut cells = vec![vec![b' '; width.div_ceil(across) as usize]; height.div_ceil(down) as usize];
        let mut paint = |columns: Range<u32>, y: u32, mark: u8| {
            cells[(y / down) as usize][(columns.start / across) as usize..=((columns.end - 1) / across) as usize]
                .fill(mark);
        };
        self.region_rows().for_each(|(y, columns)| paint(columns, y, b'.'));
        let [rows, across_rows] = self.relays();
        for (rects, mark) in [(across_rows, b'-'), (rows, b'|')] {
            rects.into_iter().for_each(|[x, y, wide, _]| paint(x..x + wide, y, mark));
        }
        let links: Vec<_> = self.map.listed().links.iter().map(|&(at, _)| at).collect();
        for (positions, mark) in [(links, b'+'), (self.map.dead_pes().collect(), b'x')] {
            let mut counts = HashMap::new();
            for [x, y] in positions {
                let count = counts.entry([x / across, y / down]).or_insert(0);
                *count += 1;
                if 100 * *count >= across * down {
                    paint(x..x + 1, y, mark);
                }
            }
        }
        for &[x, y, wide, high] in &self.holes {
            (y..y + high).for_each(|y| paint(x..x + wide, y, b'#'));
        }
        let rule = format!("+{}+\n", "-".repeat(repeat * cells[0].len()));
        let draw = |row: &Vec<u8>| row.iter().map(|&mark| char::from(mark).to_string().repeat(repeat)).collect();
        let rows: String = cells.iter().map(draw).map(|row: String| format!("|{row}|\n")).collect();
        let scale = format!("a character stands for {across}x{down} PEs, and shows x or + if 1% of them are dead\n");
        let scale = if down > 1 { &scale } else { "" };
        format!("{rule}{rows}{rule}{LEGEND}\n{scale}")
    }

    /// A picture with every defect, the seams between reticles, and the largest region.
    pub fn to_svg(&self) -> String {
        let ([width, height], reticle) = (self.map.size(), self.target.0.reticle);
        let pixel = f64::from(width.max(height)) / PIXELS;
        let rectangle = |[x, y, across, down]: [u32; 4]| format!("M{x} {y}h{across}v{down}h-{across}z");
        let (west, east): (Vec<_>, Vec<_>) = self
            .region_rows()
            .flat_map(|(y, columns)| {
                [y, y + 1].map(|y| (format!("{},{y}", columns.start), format!("{},{y}", columns.end)))
            })
            .unzip();
        let outline = west.into_iter().chain(east.into_iter().rev()).collect::<Vec<_>>().join(" ");
        let columns = (reticle[0]..width).step_by(reticle[0] as usize).map(|x| format!("M{x} 0v{height}"));
        let rows = (reticle[1]..height).step_by(reticle[1] as usize).map(|y| format!("M0 {y}h{width}"));
        let seams: String = columns.chain(rows).collect();
        let listed = self.map.listed();
        let dead: String =
            listed.pes.iter().map(|&[x, y]| [x, y, 1, 1]).chain(listed.rects.clone()).map(rectangle).collect();
        let holes: String = self.holes.iter().copied().map(rectangle).collect();
        let link = |&([x, y], toward): &([u32; 2], Direction)| match toward {
            Direction::East => format!("M{} {y}v1", x + 1),
            _ => format!("M{x} {}h1", y + 1),
        };
        let links: String = listed.links.iter().map(link).collect();
        let relays: String = self.relays().concat().into_iter().map(rectangle).collect();
        let keys = [
            ("#cfe8cf", "largest region"),
            ("#f0b040", "relay"),
            ("#d62728", "dead PE"),
            ("#1f5fd6", "dead link"),
            ("#000", "hole"),
        ];
        let [right, bottom] = [width, height].map(|side| (f64::from(side) / pixel).ceil());
        let key = |(index, (fill, label))| {
            let x = 130 * index;
            format!(r#"<path d="M{x} 0h12v12h-12z" fill="{fill}"/><text x="{}" y="11">{label}</text>"#, x + 18)
        };
        let legend: String = keys.into_iter().enumerate().map(key).collect();
        // Strokes keep their width on the page, so that a single PE still shows on a whole wafer.
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" font-size="13">
<title>A wafer of {width}x{height} PEs</title>
<rect width="100%" height="100%" fill="#fff"/>
<g transform="translate(10 10) scale({})" stroke-width="{pixel}">
<rect width="{width}" height="{height}" fill="#f2f2f2" stroke="#888"/>
<polygon points="{outline}" fill="#cfe8cf"/>
<path d="{relays}" fill="#f0b040"/>
<path d="{seams}" stroke="#aaa"/>
<path d="{dead}" fill="#d62728" stroke="#d62728"/>
<path d="{holes}" fill="#000" stroke="#000"/>
<path d="{links}" stroke="#1f5fd6" stroke-width="{}" stroke-linecap="square"/>
</g>
<g transform="translate(10 {})">{legend}</g>
</svg>
"##,
            right.max(610.0) + 20.0,
            bottom + 42.0,
            pixel.recip(),
            3.0 * pixel,
            bottom + 20.0,
        )
    }

    /// Each physical row of the largest region, and the columns that it spans there.
    fn region_rows(&self) -> impl Iterator<Item = (u32, Range<u32>)> {
        self.region
            .iter()
            .flat_map(|(width, binding)| binding.spans(*width))
            .map(|[x, y, across, _]| (y, x..x + across))
    }

    /// The largest region's relays as rectangles: those that pass words north and south, and those that pass them east and west.
    fn relays(&self) -> [Vec<Rect>; 2] {
        let Some((width, binding)) = &self.region else { return Default::default() };
        let rows = binding.relays.rows.iter().flat_map(|&row| {
            let columns = Vec::from_iter(binding.columns(row, *width));
            Vec::from_iter(
                columns.chunk_by(|a, b| a + 1 == *b).map(|run| [run[0], binding.top + row, run.len() as u32, 1]),
            )
        });
        [rows.collect(), binding.relays.across.iter().map(|&[x, y]| [x, y, 1, 1]).collect()]
    }
}
