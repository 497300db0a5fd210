package train

// Budget is how long each model may train.
type Budget string

// The budgets, from the shortest to the longest. Each kind of model says what they mean for it.
const (
	Quick  Budget = "quick"
	Laptop Budget = "laptop"
	Long   Budget = "long"
	Paper  Budget = "paper"
)
