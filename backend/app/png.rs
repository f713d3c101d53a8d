//! Turns our own SVG into PNG, with the font that is in the binary.

use anyhow::Context;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};

/// Sharp enough for a dense screen, and still quick to make.
const SCALE: f32 = 1.6;

pub fn render(svg: &str) -> anyhow::Result<Vec<u8>> {
    let resolvers = Resolvers { font: &DejaVu, ..Resolvers::default() };
    let tree = Tree::from_str(svg, &Options::default(), &resolvers)?;
    let size = tree.size().to_int_size().scale_by(SCALE).context("the picture is empty")?;
    let mut pixels =
        Pixmap::new(size.width(), size.height()).context("the picture is too large")?;
    resvg::render(&tree, Transform::from_scale(SCALE, SCALE), &mut pixels.as_mut());
    Ok(pixels.encode_png()?)
}

/// The condensed face is about as wide as the fonts that browsers give the SVG.
struct DejaVu;

impl FontResolver for DejaVu {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        Some(FontKey(u64::from(font.weight() > 500)))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, FontKey(is_bold): FontKey) -> Option<FontData> {
        use dejavu::sans_condensed::{bold, regular};
        Some(FontData::new(if is_bold == 1 { bold() } else { regular() }, 0))
    }
}
