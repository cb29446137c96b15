// An exam's papers and keys, in black and white. pages.py calls `paper` or `key` once for each version.
#import "common.typ": *

#let exam(title, paper, body) = {
  set document(title: title)
  set page(paper: paper, margin: (x: 22mm, top: 24mm, bottom: 20mm))
  set text(font: "New Computer Modern", size: 10.5pt, lang: "en")
  set par(justify: true, leading: 0.62em, spacing: 0.95em)
  set list(spacing: 0.8em)
  set raw(theme: none)
  show raw: set text(size: 1.05em)
  show heading: it => it.body
  body
}

#let continued = state("continued")

// Every version numbers its own pages, and ends on the back of a sheet. `filler` is for a page left over.
#let version(title, code, filler, body) = {
  let end = label("end-" + code)
  let last() = counter(page).at(end).first()
  set page(
    header: context text(size: 9pt)[#title #h(1fr) #emph(continued.get()) #h(1fr) Version *#code*],
    footer: context align(center, text(size: 9pt)[Page #counter(page).display() of #(last() + calc.rem(last(), 2))]),
  )
  counter(page).update(1)
  place(hide(heading(code)))
  body
  [#metadata(none)#end]
  context if calc.odd(last()) { page(align(center, emph(filler))) }
}

#let barred = block.with(width: 100%, stroke: (left: 1.2pt + luma(150)), inset: (left: 0.9em, y: 0.3em))

#let quoted(lead, quotations) = if quotations.len() > 0 {
  barred({
    set text(size: 0.92em)
    block(sticky: true, emph(lead))
    quotations.join(parbreak())
  })
}

#let question-head(place, question, note: none) = block(
  width: 100%, sticky: true, stroke: (bottom: 0.6pt), inset: (bottom: 0.5em), above: 1.8em,
  grid(
    columns: (1fr, auto), column-gutter: 1em, align: bottom,
    text(size: 1.15em, weight: "bold")[Question #(place + 1)#if question.title != [] [. #question.title]],
    note + question.worth,
  ),
)

#let boxes(shape) = {
  let (rows, columns) = ((1, 1) + shape).slice(-2)
  table(columns: (calc.min(26mm, 115mm / columns),) * columns, rows: (8.5mm,) * rows, stroke: 0.5pt)
}

#let cover(title, questions) = {
  align(center, text(size: 1.7em, weight: "bold", title))
  v(1.2em)
  let rule = box(width: 1fr, line(length: 100%, stroke: 0.5pt))
  grid(columns: (3fr, 2fr), column-gutter: 1.5em, [Name #rule], [Student ID #rule])
  v(0.6em)
  let total = calc.round(questions.map(each => each.points).sum(), digits: 6)
  let numbered = questions.enumerate(start: 1).map(((place, each)) => ([#place], [#each.points]))
  for some in (numbered + (([Total], [#total]),)).chunks(11) {
    align(center, table(
      columns: (auto,) + (13mm,) * some.len(), rows: (auto, auto, 8mm), align: center + horizon, stroke: 0.5pt,
      [Question], ..some.map(each => each.at(0)), [Points], ..some.map(each => each.at(1)), [Mark],
    ))
  }
}

#let paper(title, code, common, questions, own) = version(title, code, [More room. Say which question it is for.], {
  cover(title, questions)
  quoted([From the book, for all the questions.], common)
  for (place, (question, (shown, blanks, room))) in questions.zip(own).enumerate() {
    if place > 0 { pagebreak(weak: true) }
    question-head(place, question)
    continued.update[Question #(place + 1), continued]
    quoted([From the book, for this question.], question.background)
    question.statement
    shown
    parbreak()
    if blanks.len() > 0 {
      block(breakable: false, above: 1.4em, grid(
        columns: 2, column-gutter: 1em, row-gutter: 2mm, align: (right + horizon, left),
        ..blanks.map(((name, shape)) => (name, boxes(shape))).flatten(),
      ))
    }
    // The least room is in short pieces, so that it can run on to the next page. The rest of that page is room too.
    for _ in range(room) { block(height: 7mm, spacing: 0pt) }
    continued.update(none)
  }
})

#let key(title, code, common, questions, own) = version([#title: key], code, [This page is empty.], {
  set text(size: 9.5pt)
  align(center, text(size: 1.5em, weight: "bold")[Key to version #code])
  for (place, (question, (restated, shown, marking))) in questions.zip(own).enumerate() {
    question-head(place, question, note: [Exercise #question.number, ])
    if restated { barred(question.statement + shown) } else if shown != [] { barred(sticky: true, shown) }
    marking
    parbreak()
  }
})
