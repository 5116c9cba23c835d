# Decisions, and the files that each governs. forewarn and trailstone both read this file.
# Add rows at the end. To change a decision, add a row that `supersedes` it.
# A row's `# end` line keeps it whole when git merges two branches.
- id: d_0e368466
  decision: Secret one
  why: "a: b"
  scope: ["src/auth/"]
  at: 2025-06-01T10:00:00.000Z
  by: Dana
  head: a2728edda61043704549bd926ee6788347195735
  # end d_0e368466
- id: d_8d20eaf0
  decision: Secret two
  scope: ["src/auth/"]
  at: 2025-06-02T10:00:00.000Z
  by: Dana
  supersedes: d_0e368466
  head: a2728edda61043704549bd926ee6788347195735
  # end d_8d20eaf0
- id: v_3ce51c62
  kind: validation
  decisionId: d_8d20eaf0
  at: 2025-06-03T10:00:00.000Z
  by: Dana
  note: fine
  head: a2728edda61043704549bd926ee6788347195735
  # end v_3ce51c62
- id: d_4f590338
  decision: Secret maybe
  at: 2025-06-03T10:00:00.000Z
  by: Dana
  status: proposed
  head: a2728edda61043704549bd926ee6788347195735
  # end d_4f590338
