site_name: wekabridge
site_description: Association rules that you can trust
strict: true
use_directory_urls: false
exclude_docs: "*.py"
validation:
  omitted_files: warn
  anchors: warn
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
plugins: [search]
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences]
nav:
  - Start: index.md
  - Tutorials:
      - tutorial-lab.md
      - tutorial-orders.md
      - tutorial-emoji.md
  - Weka:
      - weka.md
      - checking.md
      - weka-and-the-textbook.md
  - Data:
      - reading.md
      - converting.md
      - arff.md
  - Analysis:
      - discovering.md
      - mining.md
      - selecting.md
      - orders.md
      - results.md
      - report.md
      - course.md
      - scale.md
      - migrating.md
  - Reference:
      - api.md
      - commands.md
      - measures.md
      - limits.md
      - benchmarks.md
  - Development:
      - contributing.md
      - architecture.md
