#nullable enable
using System;

namespace Wayworld
{
    public unsafe partial struct Value
    {
        private const int TextBytes = 31;

        /// <summary>What it holds. Asking for anything else throws.</summary>
        public readonly SlotType Kind => RawKind;

        /// <summary>Its bool.</summary>
        public readonly bool AsBool() => Holding(SlotType.Bool, RawBoolean != 0);

        /// <summary>Its int.</summary>
        public readonly long AsInt() => Holding(SlotType.Int, RawInteger);

        /// <summary>Its float.</summary>
        public readonly double AsFloat() => Holding(SlotType.Float, RawNumber);

        /// <summary>Its vector.</summary>
        public readonly Vector AsVector() => Holding(SlotType.Vector, RawVector);

        /// <summary>Its text, as a new string.</summary>
        public readonly string AsText()
        {
            var copy = Holding(SlotType.Text, this);
            return Calls.Text(copy.RawText);
        }

        /// <summary>A bool.</summary>
        public static implicit operator Value(bool value) =>
            new Value { RawKind = SlotType.Bool, RawBoolean = Calls.Byte(value) };

        /// <summary>An int.</summary>
        public static implicit operator Value(long value) => new Value { RawKind = SlotType.Int, RawInteger = value };

        /// <summary>A character, as the target of an attack.</summary>
        public static implicit operator Value(CharacterId value) => unchecked((long)value.Bits);

        /// <summary>A float.</summary>
        public static implicit operator Value(double value) => new Value { RawKind = SlotType.Float, RawNumber = value };

        /// <summary>A vector.</summary>
        public static implicit operator Value(Vector value) => new Value { RawKind = SlotType.Vector, RawVector = value };

        /// <summary>A text of up to 31 bytes of UTF-8.</summary>
        public static Value Text(string text)
        {
            var bytes = Calls.Strict.GetByteCount(text);
            if (bytes > TextBytes)
                throw new WayworldException(Status.Limit, $"a text of {bytes} bytes is over the {TextBytes} allowed");
            var value = new Value { RawKind = SlotType.Text };
            Calls.Strict.GetBytes(Calls.Whole(text), new Span<byte>(value.RawText, TextBytes));
            return value;
        }

        private readonly T Holding<T>(SlotType kind, T value) =>
            RawKind == kind ? value : throw new InvalidOperationException($"The value is {RawKind}, not {kind}.");
    }
}
