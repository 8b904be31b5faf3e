package main

import (
	"errors"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// A translator turns Go types into the TypeScript types of their JSON.
//
// It takes no slice, map or pointer to be nil, so a field that can be nil must
// have omitempty or omitzero, which make it optional. Only a pointer to a number,
// string or boolean, which has no other use, may be null.
type translator struct {
	// declarations holds the named types that were met, by their TypeScript names.
	declarations map[string]declaration
	err          error
}

type declaration struct {
	goType *types.Named
	text   string
}

func (t *translator) fail(format string, args ...any) string {
	t.err = errors.Join(t.err, fmt.Errorf(format, args...))
	return "unknown"
}

func (t *translator) translate(goType types.Type) string {
	switch goType := types.Unalias(goType).(type) {
	case *types.Named:
		return t.declare(goType)
	case *types.Pointer:
		return t.translate(goType.Elem())
	case *types.Map:
		return "Record<string, " + t.translate(goType.Elem()) + ">"
	case *types.Array:
		return "[" + strings.Join(slices.Repeat([]string{t.translate(goType.Elem())}, int(goType.Len())), ", ") + "]"
	case *types.Slice:
		if types.Identical(goType.Elem(), types.Typ[types.Byte]) {
			return "string" // in base64
		}
		return t.translate(goType.Elem()) + "[]"
	case *types.Struct:
		if goType.NumFields() == 0 {
			return "null"
		}
		return "{ " + strings.Join(t.fields(goType, false), " ") + " }"
	case *types.Basic:
		switch info := goType.Info(); {
		case info&types.IsString != 0:
			return "string"
		case info&types.IsBoolean != 0:
			return "boolean"
		case info&types.IsNumeric != 0:
			return "number"
		}
	}
	return t.fail("%v has no TypeScript type", goType)
}

// declare adds a declaration for a named type if it has none, and returns its name.
func (t *translator) declare(goType *types.Named) string {
	object := goType.Obj()
	name := strings.ToUpper(object.Name()[:1]) + object.Name()[1:]
	if earlier, ok := t.declarations[name]; ok {
		if earlier.goType != goType {
			return t.fail("%v and %v would both be named %s; rename one", earlier.goType, goType, name)
		}
		return name
	}
	t.declarations[name] = declaration{goType: goType} // before its fields, which may refer to it
	methods := types.NewMethodSet(types.NewPointer(goType))
	if methods.Lookup(nil, "MarshalJSON") != nil || methods.Lookup(nil, "MarshalText") != nil {
		return t.fail("%v chooses its own JSON, so its TypeScript type cannot be derived", goType)
	}
	text := fmt.Sprintf("/** %v */\nexport ", goType)
	if structure, ok := goType.Underlying().(*types.Struct); ok {
		text += fmt.Sprintf("interface %s {\n  %s\n}\n", name, strings.Join(t.fields(structure, false), "\n  "))
	} else if values := stringConstants(goType); values != nil {
		text += fmt.Sprintf("type %s = %s;\n", name, strings.Join(values, " | "))
	} else {
		text += fmt.Sprintf("type %s = %s;\n", name, t.translate(goType.Underlying()))
	}
	t.declarations[name] = declaration{goType, text}
	return name
}

// fields lists a struct's fields as encoding/json writes them, with those of embedded structs in place.
func (t *translator) fields(structure *types.Struct, allOptional bool) (lines []string) {
	for i := range structure.NumFields() {
		field := structure.Field(i)
		name, options, _ := strings.Cut(reflect.StructTag(structure.Tag(i)).Get("json"), ",")
		switch {
		case name == "-":
		case field.Embedded() && field.Name() == "bulk":
			lines = append(lines, "data: Bytes;")
		case field.Embedded() && name == "":
			embedded := field.Type()
			pointer, mayBeNil := embedded.(*types.Pointer)
			if mayBeNil {
				embedded = pointer.Elem()
			}
			lines = append(lines, t.fields(embedded.Underlying().(*types.Struct), allOptional || mayBeNil)...)
		case !field.Exported():
		case name == "":
			t.fail("the field %s needs a json tag", field.Name())
		case allOptional || strings.Contains(options, "omit"):
			lines = append(lines, name+"?: "+t.translate(field.Type())+";")
		case isPointerToBasic(field.Type()):
			lines = append(lines, name+": "+t.translate(field.Type())+" | null;")
		default:
			lines = append(lines, name+": "+t.translate(field.Type())+";")
		}
	}
	return lines
}

func isPointerToBasic(goType types.Type) bool {
	pointer, ok := goType.(*types.Pointer)
	if ok {
		_, ok = pointer.Elem().(*types.Basic)
	}
	return ok
}

// stringConstants returns, quoted, the values that a string type's package declares for it.
func stringConstants(goType *types.Named) (values []string) {
	scope := goType.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && c.Type() == goType && goType.Underlying() == types.Typ[types.String] {
			values = append(values, c.Val().ExactString())
		}
	}
	return values
}
