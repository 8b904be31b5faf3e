package decipher

import (
	"lmcipher/shared/decipher/internal/family"
	"lmcipher/shared/decipher/internal/family/homophonic"
	"lmcipher/shared/decipher/internal/family/substitution"
)

// families are the kinds of cipher that are tried on each reading, in this order.
var families = []family.Family{
	substitution.Family{},
	homophonic.Family{},
}
