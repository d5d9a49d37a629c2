package proposal

// Lookup is one read that planning made.
type Lookup struct {
	Tool     string `json:"tool"`
	Argument string `json:"argument"`
	Outcome  string `json:"outcome"` // a few words, such as "3 matches" or "not found"
}

// Usage is what one model consumed in one phase.
type Usage struct {
	Phase        string   `json:"phase"`
	Model        string   `json:"model"`
	Calls        int      `json:"calls"`
	InputTokens  int      `json:"inputTokens"`
	OutputTokens int      `json:"outputTokens"`
	Cost         *float64 `json:"cost,omitempty"` // absent where the settings give no prices
}
