title: Prediction Error
project: Prediction Error
author: The Prediction Error contributors
copyright: ""

exclude_patterns: [".*", _build, apps, benchmarks, binder, dist, docs, lib, notebooks, tests, tools]

execute:
  # Inline execution keeps the kernel alive while a page is read, which {eval} needs.
  execute_notebooks: inline
  eval_regex: ".*"
  timeout: 900
  # A failing cell or any output on stderr is a warning, and `make html` fails on warnings.
  # The other pages are still built, so that their work is not lost.
  show_tb: true
  stderr_output: warn

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

bibtex_bibfiles: [references.bib]

# The book's own buttons take the place of the theme's: see docs/publishing.md.
launch_buttons:
  binderhub_url: ""

html:
  extra_footer: >-
    <p>The text is licensed under
    <a href="https://creativecommons.org/licenses/by/4.0/">CC BY 4.0</a> and the code under the
    <a href="https://opensource.org/license/mit">MIT licence</a>.
    Each data set keeps its own licence.</p>

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents:
    targetname: prediction-error.tex

sphinx:
  recursive_update: true
  local_extensions:
    tools.book: .
  config:
    # Jupyter Book's own list, less live code, which would load scripts from other hosts.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinx_proof
      - sphinxcontrib.bibtex
      - tools.book
    language: en
    include_patterns:
      [index.md, chapters/*.md, exercises/*.ipynb, solutions/*.md, appendix/*.md, slides/*.md]
    nitpicky: true
    # Docstrings name the types of other libraries, whose documentation is not built here.
    nitpick_ignore_regex: [["py:(class|obj|data)", "(?!prederr\\.[A-Z]\\w*$).*"]]
    myst_heading_anchors: 3
    numfig_format: {figure: Figure %s, table: Table %s}
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    bibtex_default_style: book  # labelled by author and year; see tools/book/references.py
    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_google_docstring: false
    default_role: code
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_use_param: false
    napoleon_attr_annotations: false
    napoleon_use_rtype: false
    latex_table_style: [booktabs]
    latex_use_xindy: false
    latex_domain_indices: false
    latex_additional_files: [tools/book/preamble.tex]
    latex_elements:
      preamble: \input{preamble.tex}
      papersize: a4paper
      pointsize: 11pt
      extraclassoptions: oneside,openany
      figure_align: H  # the prose reads on from each figure, so none may float away
      fncychap: ""
      makeindex: ""
      printindex: ""
      releasename: ""
      sphinxsetup: >-
        hmargin=2.8cm, TitleColor={HTML}{332288}, InnerLinkColor={HTML}{1F4E9C},
        OuterLinkColor={HTML}{1F4E9C}, VerbatimColor={HTML}{F7F7F9}, verbatimwithframe=false
      fvset: \fvset{fontsize=\footnotesize}
    templates_path: [tools/book/templates]
    html_static_path: [tools/book/static]
    html_additional_pages: {search: book-search.html}
    mathjax_path: mathjax/mathjax.js  # which tools/book/assets.py writes
    mathjax_options: {defer: defer}
    html_show_copyright: false
    html_domain_indices: false
    html_use_index: false
    html_copy_source: false
    html_theme_options:
      navbar_persistent: []  # otherwise the search bar is doubled and the phone menu is dead
      use_fullscreen_button: false
      use_download_button: false
      footer_content_items: [extra-footer.html]
      toc_title: On this page
      pygments_light_style: github-light-high-contrast
      pygments_dark_style: github-dark-high-contrast
