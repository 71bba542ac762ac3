//! The values of slots and payloads.

use wayworld::bridge::{SlotType, Text, Value};

use crate::boundary::*;
use crate::space::WwVector;
use crate::world::WwWorld;

/// What a slot or a payload holds.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwSlotType {
    /// Nothing: only a payload may be empty.
    None,
    /// Yes or no.
    Bool,
    /// A whole number of 64 bits.
    Int,
    /// A finite number.
    Float,
    /// Three finite numbers.
    Vector,
    /// Up to 31 bytes of UTF-8.
    Text,
}
codes!(WwSlotType::Text);

impl WwSlotType {
    pub(crate) fn of_slot(self) -> Result<SlotType> {
        match self {
            Self::None => Err(invalid("a slot must hold something")),
            Self::Bool => Ok(SlotType::Bool),
            Self::Int => Ok(SlotType::Int),
            Self::Float => Ok(SlotType::Float),
            Self::Vector => Ok(SlotType::Vector),
            Self::Text => Ok(SlotType::Text),
        }
    }
}

impl From<SlotType> for WwSlotType {
    fn from(holds: SlotType) -> Self {
        match holds {
            SlotType::Bool => Self::Bool,
            SlotType::Int => Self::Int,
            SlotType::Float => Self::Float,
            SlotType::Vector => Self::Vector,
            SlotType::Text => Self::Text,
            _ => Self::None,
        }
    }
}

/// The value of a slot, or the payload of a command.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwValue {
    /// Which of the other fields holds it.
    pub kind: MaybeUninit<WwSlotType>,
    /// A bool.
    pub boolean: bool,
    /// An int.
    pub integer: i64,
    /// A float.
    pub number: f64,
    /// A vector.
    pub vector: WwVector,
    /// A text, with its terminator.
    pub text: [c_char; 32],
}
zero_by_default!(WwValue);

impl From<Value> for WwValue {
    fn from(value: Value) -> Self {
        let mut raw = Self { kind: MaybeUninit::new(value.slot_type().into()), ..Self::default() };
        match value {
            Value::Bool(boolean) => raw.boolean = boolean,
            Value::Int(integer) => raw.integer = integer,
            Value::Float(number) => raw.number = number,
            Value::Vector(vector) => raw.vector = vector.into(),
            Value::Text(text) => (raw.text.iter_mut().zip(text.as_str().bytes()))
                .for_each(|(to, byte)| *to = byte as c_char),
            _ => {}
        }
        raw
    }
}

impl WwValue {
    pub(super) fn take(self) -> Result<Option<Value>> {
        Ok(Some(match code(self.kind)? {
            WwSlotType::None => return Ok(None),
            WwSlotType::Bool => Value::Bool(self.boolean),
            WwSlotType::Int => Value::Int(self.integer),
            WwSlotType::Float => Value::Float(self.number),
            WwSlotType::Vector => Value::Vector(self.vector.into()),
            WwSlotType::Text => {
                let bytes = self.text.map(|byte| byte.to_ne_bytes()[0]);
                let text =
                    std::str::from_utf8(bytes.split(|&byte| byte == 0).next().unwrap_or_default());
                Value::Text(Text::new(text.map_err(|_| invalid("a value's text is not UTF-8"))?)?)
            }
        }))
    }
}

/// Writes a slot of the game's own, to be published by the next tick.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_slot(world: WwWorld, slot: u32, value: WwValue) -> WwStatus {
    world.change(|world, _| {
        let value = value.take()?.ok_or_else(|| invalid("a slot must hold something"))?;
        Ok(world.set_slot_value(slot, value)?)
    })
}
