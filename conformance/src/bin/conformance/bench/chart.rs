//! The speeds as an SVG bar chart. The axis is logarithmic, so a loss looks as large as the same gain.

const LEFT: f64 = 170.0;
const TOP: f64 = 64.0;
const PLOT_WIDTH: f64 = 520.0;
const ROW_HEIGHT: f64 = 20.0;

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// A speed of 0 marks a kernel that failed or gave a wrong result.
pub fn draw(title: &str, speeds: &[(String, f64)]) -> String {
    let mut rows = speeds.to_vec();
    rows.sort_by(|a, b| b.1.total_cmp(&a.1));
    let octaves = || rows.iter().filter(|row| row.1 > 0.0).map(|row| row.1.log2());
    let (lowest, highest) = (octaves().fold(-1.0, f64::min).floor(), octaves().fold(1.0, f64::max).ceil());
    let x = |speed: f64| LEFT + PLOT_WIDTH * (speed.log2() - lowest) / (highest - lowest);
    let (bottom, parity) = (TOP + ROW_HEIGHT * rows.len() as f64, x(1.0));
    let (width, height) = (LEFT + PLOT_WIDTH + 60.0, bottom + 16.0);

    let mut parts = vec![
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}""#),
        r##"  font-family="sans-serif" font-size="12" fill="#1f2328">"##.into(),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        format!(r#"<text x="16" y="26" font-size="14" font-weight="bold">{}</text>"#, escaped(title)),
    ];
    for octave in lowest as i32..=highest as i32 {
        let (speed, colour) = (2_f64.powi(octave), if octave == 0 { "#1f2328" } else { "#d8dee4" });
        parts.push(format!(r#"<path d="M{:.1} {}V{bottom}" stroke="{colour}"/>"#, x(speed), TOP - 4.0));
        parts.push(format!(r#"<text x="{:.1}" y="{}" text-anchor="middle">{speed}×</text>"#, x(speed), TOP - 10.0));
    }
    for (index, (name, speed)) in rows.iter().enumerate() {
        let top = TOP + ROW_HEIGHT * index as f64 + 3.0;
        let baseline = top + 11.0;
        let (end, label) = if *speed > 0.0 { (x(*speed), format!("{speed:.2}")) } else { (parity, "failed".into()) };
        let (start, length) = (end.min(parity), (end - parity).abs());
        let colour = if *speed >= 1.0 { "#2f6fb7" } else { "#c8621b" };
        parts.push(format!(r#"<text x="{}" y="{baseline}" text-anchor="end">{}</text>"#, LEFT - 10.0, escaped(name)));
        parts.push(format!(r#"<rect x="{start:.1}" y="{top}" width="{length:.1}" height="14" fill="{colour}"/>"#));
        parts.push(format!(r#"<text x="{:.1}" y="{baseline}">{label}</text>"#, start + length + 5.0));
    }
    parts.join("\n") + "\n</svg>\n"
}

#[test]
fn names_stay_text_and_failures_are_shown() {
    let chart = draw("a & b", &[("<k>".into(), 2.0), ("broken".into(), 0.0)]);
    assert!(chart.contains("a &amp; b") && chart.contains("&lt;k&gt;") && chart.contains(">failed<"));
    assert!(!chart.contains("NaN") && !chart.contains("inf"));
}
