// The printed book. chapters.py and volume.py call these.
#import "common.typ": *

#let sans = text.with(font: "Source Sans 3")
#let name = "Bayesian Decision Theory"
#let measure-of-text = 5.7in
#let fraction-of-drawn-size = 66%

#let numbered(heading) = if heading.supplement != [] [#if heading.level == 1 [Chapter ]#heading.supplement#h(0.7em)] + heading.body

#let running-head() = context {
  let page = here().page()
  let so-far(level) = query(heading.where(level: level)).filter(each => each.location().page() <= page)
  let (chapter, section) = (1, 2).map(level => so-far(level).at(-1, default: none))
  if chapter == none or chapter.location().page() == page { return }
  let inside = section != none and section.location().page() >= chapter.location().page()
  let folio = text(weight: "semibold", fill: black, counter(std.page).display())
  sans(size: 8.5pt, fill: grey, if calc.even(page) [#folio#h(1.5em)#numbered(chapter)] else [
    #h(1fr)#numbered(if inside { section } else { chapter })#h(1.5em)#folio
  ])
}

// A chapter's first page has no running head, so its number goes at the foot.
#let opening-foot() = context if query(heading.where(level: 1)).any(each => each.location().page() == here().page()) {
  align(center, sans(size: 8.5pt, weight: "semibold", counter(page).display()))
}

// The three partial risks of the first chapter's doctor, and the lowest of them.
#let envelope(width, height) = box(width: width, height: height, {
  let at(s, risk) = (s * width, (1 - risk / 10) * height)
  for (left, right) in ((0, 10), (5, 2), (10, 0)) {
    place(line(start: at(0, left), end: at(1, right), stroke: 0.7pt + blue.lighten(45%)))
  }
  let corners = (at(0, 0), at(5 / 13, 50 / 13), at(5 / 7, 20 / 7), at(1, 0))
  place(polygon(fill: blue.lighten(90%), ..corners))
  let stroke = (paint: blue, thickness: 3pt, cap: "round", join: "round")
  place(curve(stroke: stroke, curve.move(corners.first()), ..corners.slice(1).map(curve.line)))
})

#let contents-line(entry) = {
  let number = text(fill: blue, entry.element.supplement)
  let words = if entry.level == 1 {
    sans(size: 1.08em, weight: "semibold", box(width: 1.85em, number) + entry.body()) + h(1fr)
  } else [#h(2em)#box(width: 2.9em, number)#entry.body() #box(width: 1fr, entry.fill)]
  block(
    above: if entry.level == 1 { 1.25em } else { 0.6em }, sticky: entry.level == 1 and entry.element.supplement != [],
    link(entry.element.location(), text(fill: black, words + box(width: 2em, align(right, entry.page())))),
  )
}

#let book(version, body) = {
  set document(title: name)
  set page(width: 7.5in, height: 10in, margin: (inside: 0.95in, outside: 0.85in, top: 0.95in, bottom: 0.85in))
  set text(font: ("Source Serif 4", "STIX Two Math"), size: 9.6pt, lang: "en", region: "gb")
  set par(justify: true, leading: 0.74em, spacing: 1.2em)
  set list(indent: 0.6em, spacing: 0.85em)
  set enum(indent: 0.4em, spacing: 0.85em)
  set strong(delta: 200)
  set heading(supplement: [])
  show math.equation: set text(font: "STIX Two Math", size: 1.04em)
  show raw: set text(font: ("Source Code Pro", "DejaVu Sans Mono"), size: 1.12em)
  show link: set text(fill: blue, hyphenate: false)
  show heading: set par(justify: false, leading: 0.45em)
  show heading: set text(font: "Source Sans 3", weight: "semibold", hyphenate: false)
  show heading.where(level: 1): it => block(below: 2.2em, inset: (top: 0.55in), {
    if it.supplement != [] { block(below: 1.1em, text(12pt, blue, tracking: 0.08em)[CHAPTER #it.supplement]) }
    text(size: 25pt, it.body)
  })
  show heading.where(level: 2): it => block(above: 1.9em, below: 0.95em, sticky: true, text(size: 13pt, {
    if it.supplement != [] { text(fill: blue, it.supplement) + h(0.7em) }
    it.body
  }))
  show outline.entry: contents-line
  set outline.entry(fill: text(fill: luma(150), repeat(gap: 0.45em)[.]))

  page({
    v(1.1in)
    sans(size: 40pt, weight: "semibold", par(justify: false, leading: 0.35em)[Bayesian \ Decision Theory])
    sans(size: 15pt, fill: grey)[A course with proofs, code, exercises and problems]
    v(1fr)
    envelope(measure-of-text, 3.6in)
    v(0.7in)
  })
  page(align(bottom, text(size: 8.5pt)[
    _#name;_, from version #version of bdt-course.

    On the title page: the partial risks of a doctor's three treatments, and the lowest of them, from Chapter 1.
  ]))
  set page(numbering: "i", header: running-head(), footer: opening-foot())
  heading(outlined: false, bookmarked: true)[Contents]
  outline(title: none, depth: 2)
  body
}

#let main-matter(body) = {
  {
    set page(header: none)
    pagebreak(weak: true, to: "odd")
  }
  set page(numbering: "1")
  counter(page).update(1)
  body
}

// The number is the text's own, so it is not left to a counter. A bookmark shows it too.
#let titled(level, number, title, ..options) = heading(
  level: level, supplement: if number == none [] else [#number],
  numbering: if number != none { (..) => number }, bookmarked: true, title, ..options,
)
#let chapter(number, title, anchor: none) = [#pagebreak(weak: true)#titled(1, number, title)#anchor]
#let section(number, title, anchor: none, outlined: false) = [
  #titled(2, number, title, outlined: outlined or number != none)#anchor
]

#let task-head(name, title, note, colour, anchor) = block(sticky: true, width: 100%, above: 1.5em, below: 0.8em, grid(
  columns: (1fr, auto), column-gutter: 1em,
  sans(weight: "semibold", size: 1.05em, par(justify: false, {
    mark(anchor) + text(fill: colour, name) + h(0.6em) + title
  })),
  sans(size: 0.88em, fill: grey, baseline: 0.1em, note),
))

#let exercise(number, title, size, anchor, body) = block(spacing: 1.5em, whole-if-short(
  block.with(width: 100%, stroke: (left: 1.6pt + green), inset: (left: 0.9em, y: 0.25em)),
  task-head("Exercise " + number, title, size, green, anchor) + body,
))

#let at-the-back(kind, anchor) = label(kind + "-to-" + str(anchor))
#let page-of(target) = context link(target)[p.~#counter(page).display("1", at: target)]

#let problem(number, title, grade, anchor) = task-head("Problem " + number, title, [
  #grade · hint #page-of(at-the-back("hint", anchor)) · solution #page-of(at-the-back("solution", anchor))
], blue, anchor)

#let answer(kind, number, anchor, body) = block(above: if kind == "hint" { 0.9em } else { 1.6em }, width: 100%, {
  set text(size: 0.95em)
  mark(at-the-back(kind, anchor))
  link(anchor, sans(weight: "semibold", size: 1.08em, "Problem " + number))
  h(0.7em)
  body
})

#let small-print = text.with(size: 0.9em)

#let output(text) = block(above: 0.2em, below: 0.9em, listing(text, fill: none))

#let picture(number, drawing, description, setting) = block(breakable: false, width: 100%, above: 1.2em, below: 1.3em, {
  let (file, drawn) = drawing
  align(center, image(file, width: calc.min(drawn * fraction-of-drawn-size, measure-of-text), alt: description))
  v(0.7em, weak: true)
  sans(size: 0.88em, {
    text(weight: "semibold", fill: blue)[Figure #number]
    h(0.6em)
    description
    if setting != "" { text(fill: grey)[ An explorer, at its first setting (#setting).] }
  })
})

#let glossary(..entries) = columns(2, gutter: 2em, for (term, meaning) in entries.pos() {
  set text(size: 0.92em)
  set par(justify: false, hanging-indent: 1em)
  block(breakable: false, below: 0.85em, par(sans(weight: "semibold", size: 1.06em, term) + h(0.5em) + meaning))
})
