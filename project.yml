title: "Gistline: text categories and topics"
description: >-
  Trains a text classifier and a topic model, scores them on an untouched test split, and builds
  a wheel. For your own file: python -m spacy project run all . --vars.data reviews.xlsx

vars:
  # Any file, folder or archive that Gistline reads. The default is downloaded.
  data: "assets/imdb.jsonl"
  # The same path for deps and outputs, where a double quote is not escaped as it is in a command.
  data_path: "${vars.data}"
  # When these are empty, the data decides. Topics is a number, auto, or 0 for none.
  text: ""
  label: ""
  lang: ""
  topics: ""
  # The name of a file in configs/.
  config: "default"
  # The wheel loads as LANG_NAME.
  name: "gistline"
  version: "0.1.0"
  gpu_id: -1
  # The second file that some recipes take.
  extra: ""

directories: ["assets", "corpus", "training", "metrics", "packages"]

assets:
  - dest: "assets/aclImdb_v1.tar.gz"
    description: "The official IMDb archive (Maas et al. 2011), with its test set"
    url: "https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz"
    checksum: "7c2ac02c03563afcf9b574c7e56c153a"
    extra: true

workflows:
  all: [fetch, split, train, evaluate, topics, report, package]
  recipe-imdb: [fetch, run-imdb]
  recipe-collocations: [fetch, run-collocations]
  recipe-scaling: [fetch, run-scaling]
  recipe-word2vec: [fetch, run-word2vec]
  recipe-bilstm-zh: [run-bilstm-zh]

commands:
  - name: fetch
    help: "Download the default corpus, unless the data is there already"
    script:
      - python -m gistline fetch "${vars.data}"
    outputs: ["${vars.data_path}"]

  - name: split
    help: "Split the data three ways, and fit the config to its language and labels"
    script:
      - >-
        python -m gistline split "${vars.data}" -o corpus
        --text "${vars.text}" --label "${vars.label}"
        --config "configs/${vars.config}.cfg" --lang "${vars.lang}" --topics "${vars.topics}"
    deps: ["${vars.data_path}", "configs/${vars.config}.cfg"]
    outputs: [corpus/train.jsonl, corpus/dev.jsonl, corpus/test.jsonl, corpus/config.cfg]

  - name: train
    help: "Train the pipeline"
    script:
      - >-
        python -m spacy train corpus/config.cfg --output training --gpu-id ${vars.gpu_id}
        --paths.train corpus/train.jsonl --paths.dev corpus/dev.jsonl
    deps: [corpus/train.jsonl, corpus/dev.jsonl, corpus/config.cfg]
    outputs: [training/model-best]

  - name: evaluate
    help: "Score the classifier on the test split"
    script:
      - >-
        python -m gistline evaluate training/model-best corpus/test.jsonl -o metrics/scores.json
        --label-separator none --if-labelled --show 5 --gpu-id ${vars.gpu_id}
    deps: [training/model-best, corpus/test.jsonl]
    outputs: [metrics/scores.json]

  - name: topics
    help: "Print the topics, with their typical texts and the labels that they lean to"
    script:
      - >-
        python -m gistline topics training/model-best corpus/test.jsonl
        --label-separator none --if-present
    deps: [training/model-best, corpus/test.jsonl]

  - name: report
    help: "Write the scores, charts and topics as one page"
    script:
      - >-
        python -m gistline report training/model-best corpus/test.jsonl -o metrics/report.html
        --label-separator none
    deps: [training/model-best, corpus/test.jsonl]
    outputs: [metrics/report.html]

  - name: package
    help: "Build a wheel that loads without Gistline"
    script:
      - >-
        python -m gistline package training/model-best -o packages
        --name "${vars.name}" --version "${vars.version}"
    deps: [training/model-best]
    outputs: [packages]

  - name: run-imdb
    help: "Run the IMDb recipe"
    script:
      - >-
        python -m gistline recipe imdb "${vars.data}" -o metrics/recipe-imdb
        --extra "${vars.extra}"

  - name: run-collocations
    help: "Run the collocations recipe"
    script:
      - >-
        python -m gistline recipe collocations "${vars.data}" -o metrics/recipe-collocations
        --extra "${vars.extra}"

  - name: run-scaling
    help: "Run the scaling recipe"
    script:
      - >-
        python -m gistline recipe scaling "${vars.data}" -o metrics/recipe-scaling
        --extra "${vars.extra}"

  - name: run-word2vec
    help: "Run the word2vec recipe"
    script:
      - >-
        python -m gistline recipe word2vec "${vars.data}" -o metrics/recipe-word2vec
        --extra "${vars.extra}"

  - name: run-bilstm-zh
    help: "Run the Chinese BiLSTM recipe on the Chinese texts in --vars.data"
    script:
      - >-
        python -m gistline recipe bilstm-zh "${vars.data}" -o metrics/recipe-bilstm-zh
        --extra "${vars.extra}"
