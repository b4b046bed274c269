about: BIG-Bench Hard (Suzgun et al. 2022, MIT). Every task file in the data folder is used.
loader: wikiskill.suites.tables:questions
options:
  files:
  - '*.json'
  input: input
  answer: target
download:
  date_understanding.json: https://raw.githubusercontent.com/suzgunmirac/BIG-Bench-Hard/9ee07bd481feebf959a6b59d61ea57bdcf30964d/bbh/date_understanding.json
  dyck_languages.json: https://raw.githubusercontent.com/suzgunmirac/BIG-Bench-Hard/9ee07bd481feebf959a6b59d61ea57bdcf30964d/bbh/dyck_languages.json
  logical_deduction_five_objects.json: https://raw.githubusercontent.com/suzgunmirac/BIG-Bench-Hard/9ee07bd481feebf959a6b59d61ea57bdcf30964d/bbh/logical_deduction_five_objects.json
  multistep_arithmetic_two.json: https://raw.githubusercontent.com/suzgunmirac/BIG-Bench-Hard/9ee07bd481feebf959a6b59d61ea57bdcf30964d/bbh/multistep_arithmetic_two.json
  object_counting.json: https://raw.githubusercontent.com/suzgunmirac/BIG-Bench-Hard/9ee07bd481feebf959a6b59d61ea57bdcf30964d/bbh/object_counting.json
  word_sorting.json: https://raw.githubusercontent.com/suzgunmirac/BIG-Bench-Hard/9ee07bd481feebf959a6b59d61ea57bdcf30964d/bbh/word_sorting.json
get: Get bbh/ from github.com/suzgunmirac/BIG-Bench-Hard.
settings:
  instruction: Solve the puzzle. Give a lettered option with its brackets.
  grader: exact
