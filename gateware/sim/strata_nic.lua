-- Shows the Strata NIC's vendor opcodes in Wireshark, whose own dissector reads the rest of RoCEv2.
-- Load it with `wireshark -X lua_script:strata_nic.lua`, or copy it to the personal plugins folder.

local strata = Proto("strata", "Strata NIC")

local FAMILY_MASK, FAMILY = 0xe0, 0xc0
local FETCHING, IS_32_BIT, OPERATION = 0x10, 0x08, 0x07
local ORDER_MARK, PACKED_WRITE = 0xe0, 0xe1
local BTH_BYTES, RETH_BYTES, ATOMIC_ETH_BYTES, ICRC_BYTES = 12, 16, 28, 4
local MOST_WRITES, PACKED_BYTES = 4, 44

-- The ATOMIC_* numbers of the card's ABI.
local operations = { [0] = "fetch", "swap", "compare-swap", "add", "and", "or", "xor" }

local fields = {
    fetching = ProtoField.bool("strata.fetching", "Fetching", 8, nil, FETCHING),
    is_32_bit = ProtoField.bool("strata.is_32_bit", "32-bit", 8, nil, IS_32_BIT),
    operation = ProtoField.uint8("strata.operation", "Operation", base.DEC, operations, OPERATION),
    address = ProtoField.uint64("strata.address", "Address", base.HEX),
    key = ProtoField.uint32("strata.key", "Remote key", base.HEX),
    operand = ProtoField.uint64("strata.operand", "Operand", base.HEX),
    expected = ProtoField.uint64("strata.expected", "Expected", base.HEX),
    twin_psn = ProtoField.uint24("strata.twin_psn", "Awaited PSN of the twin", base.DEC),
    writes = ProtoField.uint32("strata.writes", "Writes", base.DEC),
    data = ProtoField.bytes("strata.data", "Data"),
    icrc = ProtoField.uint32("strata.icrc", "Invariant CRC", base.HEX),
}
strata.fields = fields

local malformed = ProtoExpert.new("strata.malformed", "Malformed Strata packet",
    expert.group.MALFORMED, expert.severity.ERROR)
strata.experts = { malformed }

local bth_opcode = Field.new("infiniband.bth.opcode")
local bth_qp = Field.new("infiniband.bth.destqp")
local udp_payload = Field.new("udp.payload")

local function has(opcode, flag)
    return opcode % (2 * flag) >= flag
end

-- Each reader takes what lies between the BTH and the ICRC. It returns a summary, or else nil and
-- what is wrong.

local function read_atomic(branch, header, opcode_byte)
    local opcode = opcode_byte:uint()
    local operation = operations[opcode % (OPERATION + 1)]
    if not operation then return nil, "There is no such operation" end

    local width = has(opcode, IS_32_BIT) and 4 or 8
    branch:add(fields.fetching, opcode_byte)
    branch:add(fields.is_32_bit, opcode_byte)
    branch:add(fields.operation, opcode_byte)
    branch:add(fields.address, header:range(0, 8))
    branch:add(fields.key, header:range(8, 4))
    -- A 32-bit value is in the low half of its field.
    if operation ~= "fetch" then branch:add(fields.operand, header:range(20 - width, width)) end
    if operation == "compare-swap" then
        branch:add(fields.expected, header:range(28 - width, width))
    end
    return string.format("%s%d-bit %s", has(opcode, FETCHING) and "fetching " or "", 8 * width,
        operation)
end

local function read_order_mark(branch, header)
    local psn = header:range(5, 3)
    branch:add(fields.twin_psn, psn)
    return string.format("order mark for the twin's PSN %d", psn:uint())
end

-- A later write gives only the low half of its address, just before its data.
local function read_packed_write(branch, header)
    local count = header:range(12, 4):uint()
    if count < 1 or count > MOST_WRITES then return nil, "A packet holds 1 to 4 writes" end

    branch:add(fields.key, header:range(8, 4))
    branch:add(fields.writes, header:range(12, 4))
    for write = 0, count - 1 do
        local data_at = RETH_BYTES + 12 * write
        local low_half = header:range(write == 0 and 4 or data_at - 4, 4)
        branch:add(fields.address, low_half, UInt64.new(low_half:uint(), header:range(0, 4):uint()))
        branch:add(fields.data, header:range(data_at, 8))
    end
    return string.format("packed write of %d", count)
end

local function reader_of(opcode)
    if opcode == ORDER_MARK then return read_order_mark, RETH_BYTES end
    if opcode == PACKED_WRITE then return read_packed_write, RETH_BYTES + PACKED_BYTES end
    if opcode - opcode % (0x100 - FAMILY_MASK) == FAMILY then
        return read_atomic, ATOMIC_ETH_BYTES
    end
end

function strata.dissector(_, packet, tree)
    local opcode, payload = bth_opcode(), udp_payload()
    if not opcode or not payload then return end
    local read, header_bytes = reader_of(opcode.value)
    if not read then return end

    local bytes = payload.range
    local branch = tree:add(strata, bytes)
    local summary, fault = nil, "The length does not suit the opcode"
    if bytes:len() == BTH_BYTES + header_bytes + ICRC_BYTES then
        summary, fault = read(branch, bytes:range(BTH_BYTES, header_bytes), bytes:range(0, 1))
    end
    if not summary then
        branch:add_proto_expert_info(malformed, fault)
        return
    end
    branch:add(fields.icrc, bytes:range(BTH_BYTES + header_bytes, ICRC_BYTES))
    packet.cols.info:set(string.format("Strata %s QP=0x%06x", summary, bth_qp().value))
end

register_postdissector(strata)
