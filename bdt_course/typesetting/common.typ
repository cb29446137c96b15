// What the markup from markdown.py, formulas.py and passages.py calls. A template may define any of these anew.

#let blue = rgb("#00609a")
#let amber = rgb("#b87a00")
#let green = rgb("#007a59")
#let grey = luma(95)

#let end-of-proof() = [#box()#h(1fr)#sym.wj#h(0.8em)#sym.wj#box(square(size: 0.5em, fill: black))]
#let boxed(body) = box(stroke: 0.5pt, inset: (x: 0.25em), outset: (y: 0.35em), $display(body)$)

// As a last resort, what cannot be broken is made smaller. It never runs into the margin.
#let fitted(body, width) = {
  let needed = measure(body).width
  if needed <= width { body } else { scale(width / needed * 100%, reflow: true, box(width: needed, body)) }
}

// A formula is a list of clauses, and a clause is a list of sides, each but the first led by its relation.
#let displayed(clauses, ends-proof: false) = block(width: 100%, breakable: false, layout(size => {
  let width = size.width - if ends-proof { 2.4em.to-absolute() } else { 0pt }
  let shown(body) = math.equation(block: true, body)
  let fits(body) = measure(shown(body)).width <= width * 1.04
  let packed(pieces, lead: none) = pieces.fold((), (lines, piece) => {
    if lines.len() > 0 and fits(lead + lines.last() + piece) { lines.last() += piece } else { lines.push(piece) }
    lines
  })
  let broken(sides) = {
    if sides.len() == 1 or fits(sides.join()) { return sides.join() }
    let hangs = sides.len() > 2 and sides.slice(1).all(side => fits(sides.first() + side))
    let (lead, rest, indent) = if hangs { (sides.first(), sides.slice(1), none) } else { (none, sides, $quad$.body) }
    lead + $&$.body + packed(rest, lead: lead + indent).join(linebreak() + $&$.body + indent)
  }
  let clauses = clauses.map(sides => sides.map(side => side.body))
  let whole = clauses.flatten().join()
  let lines = if fits(whole) { (whole,) } else { packed(clauses.map(broken)) }
  align(center, stack(spacing: 0.8em, ..lines.map(line => fitted(shown(line), width))))
  if ends-proof { place(bottom + right, square(size: 0.5em, fill: black)) }
}))

// Where a table is too wide, its long columns share the room by how much they hold.
#let column-widths(rows, room) = {
  let columns = range(rows.first().len()).map(place => rows.map(row => measure(row.at(place)).width))
  let widest = columns.map(widths => calc.max(..widths) + 1.2em.to-absolute())
  columns.zip(widest).map(((widths, most)) => {
    if widest.sum() <= room or most <= room / columns.len() { auto } else { calc.sqrt(widths.sum() / 1pt) * 1fr }
  })
}

#let ruled-table(sides, head, ..rest) = block(width: 100%, spacing: 1.2em, breakable: rest.pos().len() > 12, {
  set text(size: 0.92em, number-width: "tabular", hyphenate: false)
  set par(justify: false, leading: 0.55em)
  layout(size => align(center, table(
    columns: column-widths((head, ..rest.pos()), size.width), align: sides, stroke: none, inset: (x: 0.6em, y: 0.45em),
    table.header(table.hline(stroke: 0.7pt), ..head, table.hline(stroke: 0.4pt)),
    ..rest.pos().flatten().map(table.cell.with(breakable: false)),
    table.hline(stroke: 0.7pt),
  )))
})

#let is-short(code) = code.split("\n").len() <= 10

// A line that is too long goes on below, further in than it began.
#let listing(code, lang: "", fill: luma(246), sticky: false) = block(
  width: 100%, sticky: sticky and is-short(code), fill: fill, inset: (x: 0.6em, y: 0.6em), above: 0.9em, below: 0.9em,
  breakable: not is-short(code),
  {
    set text(size: 0.85em)
    set par(justify: false, leading: 0.55em, spacing: 0.55em)
    show raw: it => for line in it.lines {
      let depth = line.text.len() - line.text.trim(at: start).len()
      par(hanging-indent: (depth + 4) * 0.6em, line.body + sym.zws)
    }
    raw(code, lang: lang, block: true)
  },
)

#let run-in(title) = block(sticky: true, above: 1.2em, strong(title))

#let whole-if-short(framed, body) = layout(size => {
  framed(breakable: measure(framed(body), width: size.width).height > 16em.to-absolute(), body)
})
#let barred(colour, body, fill: none) = whole-if-short(
  block.with(width: 100%, fill: fill, stroke: (left: 1.6pt + colour), inset: (x: 0.9em, y: 0.75em)), body,
)
#let mark(anchor) = if anchor != none { box[#metadata(none)#anchor] }
#let statement(name, title, anchor, body) = barred(blue, fill: blue.lighten(95%), {
  mark(anchor)
  text(fill: blue, strong(name) + if title != none [ (#title)] + strong[.])
  h(0.5em)
  body
})
#let prompt(body) = barred(amber, fill: amber.lighten(94%), body)
#let aside(title, body) = barred(luma(190), emph(title + [.]) + h(0.5em) + body)
