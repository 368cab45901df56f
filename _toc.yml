format: jb-book
root: index
parts:
  - caption: Part I. What a good prediction is
    numbered: 2
    chapters:
      - file: chapters/loss-and-risk
      - file: chapters/classification-metrics
      - file: chapters/roc-curves
      - file: chapters/proper-scoring
  - caption: Part II. Where error comes from
    numbered: 2
    chapters:
      - file: chapters/linear-smoothers
      - file: chapters/bias-variance
      - file: chapters/curse-of-dimensionality
      - file: chapters/optimism
      - file: chapters/model-complexity
  - caption: Part III. Estimating error
    numbered: 2
    chapters:
      - file: chapters/cross-validation
      - file: chapters/tuning
      - file: chapters/leakage
      - file: chapters/uncertainty
      - file: chapters/comparing-models
  - caption: Part IV. In practice
    numbered: 2
    chapters:
      - file: chapters/many-predictors
      - file: chapters/beyond-the-average
      - file: chapters/case-study
  - caption: Practice
    chapters:
      - file: appendix/exercises
        sections:
          - file: exercises/loss-and-risk
          - file: exercises/classification-metrics
          - file: exercises/roc-curves
          - file: exercises/proper-scoring
          - file: exercises/linear-smoothers
          - file: exercises/bias-variance
          - file: exercises/curse-of-dimensionality
          - file: exercises/optimism
          - file: exercises/model-complexity
          - file: exercises/cross-validation
          - file: exercises/tuning
          - file: exercises/leakage
          - file: exercises/scikit-learn-lab
          - file: exercises/uncertainty
          - file: exercises/comparing-models
          - file: exercises/many-predictors
          - file: exercises/beyond-the-average
          - file: exercises/case-study
          - file: exercises/challenge
      - file: appendix/solutions
        sections:
          - file: solutions/loss-and-risk
          - file: solutions/classification-metrics
          - file: solutions/roc-curves
          - file: solutions/proper-scoring
          - file: solutions/linear-smoothers
          - file: solutions/bias-variance
          - file: solutions/curse-of-dimensionality
          - file: solutions/optimism
          - file: solutions/model-complexity
          - file: solutions/cross-validation
          - file: solutions/tuning
          - file: solutions/leakage
          - file: solutions/scikit-learn-lab
          - file: solutions/uncertainty
          - file: solutions/comparing-models
          - file: solutions/many-predictors
          - file: solutions/beyond-the-average
          - file: solutions/case-study
          - file: solutions/challenge
  - caption: Reference
    chapters:
      - file: appendix/notation
      - file: appendix/intervals
      - file: appendix/glossary
      - file: appendix/translation
      - file: appendix/library
      - file: appendix/instructors
      - file: appendix/bibliography
      - file: appendix/credits
