//! The examples' hysteresis loop, bound by arithmetic, and the same simulation on the host.

use std::f32::consts::PI;

use ferrocl_client::{Result, Session};

use super::{Findings, timed};

pub const COUNT: usize = 1 << 15;
const STEPS: i32 = 50;
const SOURCE: &str = include_str!("../../../examples/particles.cl");
/// As in the kernels.
const ANISOTROPY: f32 = 12.0;
const MOMENT_SCALE: f32 = 65536.0;
/// How many particles the host follows.
const CHECKED: usize = 512;

/// From 1 down to -1 and back.
fn fields() -> impl Iterator<Item = f32> {
    (-20..=20_i8).map(|step| f32::from(step.abs() - 10) / 10.0)
}

pub(super) fn run(session: &Session) -> Result<Findings> {
    let (particles, moments) = (session.zeroed::<[u32; 3]>(COUNT)?, session.zeroed::<i32>(COUNT)?);
    let (relax, build_time) = timed(|| {
        let program = session.build(SOURCE, "")?;
        session.run(&program.kernel("prepare")?, COUNT, &[&particles, &0_u32])?;
        let relax = program.kernel("relax")?;
        session.run(&relax, COUNT, &[&particles, &moments, &0_f32, &0]).map(|()| relax)
    })?;
    let step = |field: f32| {
        session.run(&relax, COUNT, &[&particles, &moments, &field, &STEPS])?;
        session.read(&moments)
    };
    let (history, elapsed) = timed(|| fields().map(step).collect::<Result<Vec<_>>>())?;

    let follows_host = |&number: &usize| {
        let mut particle = Particle::new(number as u32);
        fields()
            .zip(&history)
            .all(|(field, moments)| (particle.relax(field) - moments[number] as f32 / MOMENT_SCALE).abs() < 1e-4)
    };
    let agreeing = (0..CHECKED).filter(follows_host).count();
    let steps = (COUNT * history.len()) as f64 * f64::from(STEPS);
    Ok(Findings {
        build_time,
        speed: format!("{:.0} million steps/s", steps / elapsed.as_secs_f64() / 1e6),
        check: format!("{agreeing} of {CHECKED} sampled particles follow the host's path"),
        // The last bit of a sine decides about one step in a million, and that particle then goes its own way.
        is_right: agreeing >= CHECKED - CHECKED / 50,
    })
}

struct Particle {
    angle: f32,
    axis: f32,
    random: u32,
}

impl Particle {
    fn new(number: u32) -> Self {
        let mut particle = Self { angle: 0.0, axis: 0.0, random: (number + 1).wrapping_mul(2_654_435_761) };
        particle.axis = PI * particle.uniform();
        particle
    }

    fn uniform(&mut self) -> f32 {
        self.random ^= self.random << 13;
        self.random ^= self.random >> 17;
        self.random ^= self.random << 5;
        (self.random >> 8) as f32 / (1 << 24) as f32
    }

    fn energy(&self, angle: f32, field: f32) -> f32 {
        ANISOTROPY * ((angle - self.axis).sin().powi(2) - 2.0 * field * angle.cos())
    }

    /// Returns the moment along the field.
    fn relax(&mut self, field: f32) -> f32 {
        let mut current = self.energy(self.angle, field);
        for _ in 0..STEPS {
            let (trial, chance) = (self.angle + (self.uniform() - 0.5), self.uniform());
            let proposed = self.energy(trial, field);
            if chance < (current - proposed).exp() {
                (self.angle, current) = (trial, proposed);
            }
        }
        self.angle.cos()
    }
}
