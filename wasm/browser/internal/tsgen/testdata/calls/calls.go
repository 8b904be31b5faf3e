package calls

func register[A, R any](string, func(A) R)                         {}
func registerWithProgress[A, R, P any](string, func(A, func(P)) R) {}

type bulk struct{ data []byte }

type colour string

const (
	blue colour = "blue"
	red  colour = "red"
)

type Extra struct {
	Depth int `json:"depth"`
}

type tree struct {
	bulk
	*Extra
	Colour   colour          `json:"colour"`
	Children []*tree         `json:"children,omitempty"`
	Place    [2]float32      `json:"place"`
	Label    []byte          `json:"label"`
	Flags    map[string]bool `json:"flags,omitzero"`
	Skipped  int             `json:"-"`
	private  int
}

func init() {
	register("plain", func(struct{}) []string { return nil })
	registerWithProgress("grow", func(string, func(int)) tree { return tree{} })
}
