title: Doubling
file: lab
objectives:
  - {id: doubles, title: Doubles, points: 8, examples: "double(5) == 10"}
