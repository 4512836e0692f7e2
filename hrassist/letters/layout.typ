// The page of every letter. All wording arrives as JSON strings, which Typst prints and never reads as markup or code.
#let letter = json(bytes(sys.inputs.letter))
#let quiet = luma(80)

#set document(title: letter.title, author: letter.company)
#set text(font: letter.fonts, size: 10.5pt)
#set par(leading: 0.8em, spacing: 1.5em)
// A word that is longer than a line would run off the page.
#show regex("[!-~]{60,}"): word => word.text.clusters().map(box).join()
#set page(
  paper: letter.paper,
  margin: (x: 25mm, top: 22mm, bottom: 36mm),
  footer: {
    set text(size: 8.5pt, fill: quiet)
    set par(spacing: 0.9em)
    line(length: 100%, stroke: 0.5pt + luma(190))
    letter.check
  },
)

#grid(
  columns: (1fr, auto),
  column-gutter: 10mm,
  {
    text(size: 16pt, weight: "bold", letter.company)
    linebreak()
    text(size: 9pt, fill: quiet, letter.address)
  },
  if letter.logo != () { image(bytes(letter.logo), width: 45mm, height: 20mm, fit: "contain", alt: letter.company) },
)
#v(12mm)
#par(letter.date)
#par(letter.to)
#v(4mm)
#par(text(size: 12pt, weight: "bold", letter.title))
#for paragraph in letter.paragraphs { par(paragraph) }
#v(4mm)
#par(letter.signatory)
