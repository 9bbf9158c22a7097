//! A tree that grows by leaves. Myers's jump pointers make its queries logarithmic.

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: u32,
    /// An ancestor, so spaced that any other is a logarithmic number of steps away.
    jump: u32,
    depth: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct GrowingTree {
    nodes: Vec<Node>,
}

impl GrowingTree {
    /// Nodes are numbered in the order of their arrival, from the root, 0.
    pub fn new() -> Self {
        Self { nodes: vec![Node { parent: 0, jump: 0, depth: 0 }] }
    }

    fn node(&self, at: u32) -> Node {
        self.nodes[at as usize]
    }

    pub fn add_leaf(&mut self, parent: u32) {
        let near = self.node(parent);
        let far = self.node(near.jump);
        let jump = if near.depth - far.depth == far.depth - self.node(far.jump).depth { far.jump } else { parent };
        self.nodes.push(Node { parent, jump, depth: near.depth + 1 });
    }

    fn ancestor(&self, mut at: u32, depth: u32) -> u32 {
        loop {
            let node = self.node(at);
            if node.depth <= depth {
                return at;
            }
            at = if self.node(node.jump).depth >= depth { node.jump } else { node.parent };
        }
    }

    /// Climbs for as long as the parent passes a test, which must fail for every node above one that fails it.
    pub fn highest(&self, mut at: u32, passes: impl Fn(u32) -> bool) -> u32 {
        while at != 0 && passes(self.node(at).parent) {
            let Node { parent, jump, .. } = self.node(at);
            at = if passes(jump) { jump } else { parent };
        }
        at
    }

    pub fn is_at_or_above(&self, above: u32, below: u32) -> bool {
        above == below || self.ancestor(below, self.node(above).depth) == above
    }

    pub fn common(&self, a: u32, b: u32) -> u32 {
        let (mut a, mut b) = (self.ancestor(a, self.node(b).depth), self.ancestor(b, self.node(a).depth));
        while a != b {
            let (left, right) = (self.node(a), self.node(b));
            (a, b) = if left.jump == right.jump { (left.parent, right.parent) } else { (left.jump, right.jump) };
        }
        a
    }
}
