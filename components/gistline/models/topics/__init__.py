"""Count matrices to topics: LDA, coherence and naming."""
