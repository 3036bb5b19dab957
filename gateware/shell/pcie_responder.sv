// Answers one request by the host at a time. A memory read of any length and alignment is served
// from whole 8-byte words, each read once, in completions that end at multiples of 128 bytes.
// Anything else is answered as unsupported. Each completion waits for a fence that follows its
// words, so the host sees every DMA write that the core had issued when it gave them.
module pcie_responder
  import pcie_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic                request_valid_i,
    output logic                request_ready_o,
    input  request_descriptor_t request_i,
    input  logic [3:0]          first_enables_i,
    input  logic [3:0]          last_enables_i,

    output logic        read_valid_o,
    input  logic        read_ready_i,
    output logic [2:0]  read_bar_o,
    output logic [39:3] read_address_o,
    input  logic        word_valid_i,
    input  logic [63:0] word_i,

    output logic fence_valid_o,
    input  logic fence_ready_i,
    input  logic fence_passed_i,

    output logic     cc_valid_o,
    input  logic     cc_ready_i,
    output cc_beat_t cc_o
);
  localparam int unsigned DescriptorDwords = 3;
  localparam int unsigned LongestDwords = 32;
  localparam int unsigned Slots = DescriptorDwords + LongestDwords;

  typedef enum logic [3:0] {
    Idle,
    Measure,
    Cut,
    Describe,
    Ask,
    AwaitWord,
    Store,
    Fence,
    AwaitFence,
    Send
  } state_e;

  state_e state_q;
  request_descriptor_t request_q;  // its address and dwords advance as they are stored
  logic [3:0] first_enables_q, last_enables_q;
  logic [12:0] bytes_left_q;
  logic [1:0] leading_q;  // bytes before the first that is asked for
  logic [5:0] dwords_q, slot_q;
  logic [1:0][31:0] word_q;
  logic [Slots-1:0][31:0] completion_q;
  logic first_beat_q, supported, is_read;
  logic [5:0] to_boundary;
  cc_descriptor_t descriptor;

  function automatic logic [1:0] bytes_before(logic [3:0] enables);
    return enables[0] || enables == 0 ? 2'd0 : enables[1] ? 2'd1 : enables[2] ? 2'd2 : 2'd3;
  endfunction

  // A read of nothing counts as one byte.
  function automatic logic [1:0] bytes_after(logic [3:0] enables);
    return enables >= 8 ? 2'd0 : enables >= 4 ? 2'd1 : enables >= 2 ? 2'd2 : 2'd3;
  endfunction

  assign supported = request_q.request_type == MemoryRead;
  assign is_read = supported || request_q.request_type == LockedRead;
  assign to_boundary = 6'(LongestDwords) - 6'(request_q.address[6:2]);

  always_comb begin
    descriptor = '0;
    descriptor.attributes = request_q.attributes;
    descriptor.traffic_class = request_q.traffic_class;
    descriptor.tag = request_q.tag;
    descriptor.requester = request_q.requester;
    descriptor.status = supported ? '0 : StatusUnsupported;
    descriptor.dwords = supported ? 11'(dwords_q) : '0;
    descriptor.locked = request_q.request_type == LockedRead;
    descriptor.bytes_left = is_read ? bytes_left_q : 13'd4;
    descriptor.address_type = request_q.address_type;
    descriptor.address = is_read ? {request_q.address[6:2], leading_q} : '0;
  end

  assign request_ready_o = state_q == Idle;
  assign read_valid_o = state_q == Ask;
  assign read_bar_o = bar_of(request_q);
  assign read_address_o = 37'(offset_of(request_q) >> 1);
  assign fence_valid_o = state_q == Fence;

  // While sending, slot_q is the place of the last dword, counted from this beat's first.
  always_comb begin
    cc_o = '0;
    cc_o.data = completion_q[15:0];
    cc_o.last = slot_q < 16;
    cc_o.keep = cc_o.last ? keep_through(slot_q[3:0]) : '1;
    cc_o.user.starts = 2'(first_beat_q);
    cc_o.user.ends = 2'(cc_o.last);
    cc_o.user.end_dword = slot_q[3:0];
  end

  always_ff @(posedge clk_i) begin
    unique case (state_q)
      Idle: begin
        request_q <= request_i;
        first_enables_q <= first_enables_i;
        last_enables_q <= last_enables_i;
        if (request_valid_i) state_q <= Measure;
      end
      Measure: begin
        leading_q <= bytes_before(first_enables_q);
        bytes_left_q <= {request_q.dwords, 2'b0} - 13'(bytes_before(first_enables_q)) -
            13'(bytes_after(request_q.dwords == 1 ? first_enables_q : last_enables_q));
        state_q <= Cut;
      end
      Cut: begin
        dwords_q <= request_q.dwords < 11'(to_boundary) ? request_q.dwords[5:0] : to_boundary;
        state_q  <= Describe;
      end
      Describe: begin
        bytes_left_q <= bytes_left_q - 13'({dwords_q, 2'b0}) + 13'(leading_q);
        leading_q <= '0;
        first_beat_q <= 1'b1;
        slot_q <= supported ? 6'(DescriptorDwords) : 6'd7;
        state_q <= supported ? Ask : Fence;
      end
      Ask: if (read_ready_i) state_q <= AwaitWord;
      AwaitWord: begin
        word_q <= word_i;
        if (word_valid_i) state_q <= Store;
      end
      Store: begin
        request_q.address[11:2] <= request_q.address[11:2] + 1'b1;
        request_q.dwords <= request_q.dwords - 1'b1;
        dwords_q <= dwords_q - 1'b1;
        if (dwords_q == 1) state_q <= Fence;
        else begin
          slot_q <= slot_q + 1'b1;
          if (request_q.address[2]) state_q <= Ask;
        end
      end
      Fence: if (fence_ready_i) state_q <= AwaitFence;
      AwaitFence: begin
        cc_valid_o <= fence_passed_i;
        if (fence_passed_i) state_q <= Send;
      end
      default: begin
        if (cc_ready_i) begin
          first_beat_q <= 1'b0;
          slot_q <= slot_q - 6'd16;
          cc_valid_o <= !cc_o.last;
          if (cc_o.last) state_q <= supported && request_q.dwords != 0 ? Cut : Idle;
        end
      end
    endcase
    if (rst_i) begin
      state_q <= Idle;
      cc_valid_o <= 1'b0;
    end
  end

  // A refusal carries five more dwords, from which the block logs the request.
  logic [7:0][31:0] opening;
  assign opening = {request_q, 24'b0, last_enables_q, first_enables_q, descriptor};

  for (genvar slot = 0; slot < Slots; slot++) begin : g_slot
    always_ff @(posedge clk_i) begin
      if (slot < 8 && state_q == Describe) completion_q[slot] <= opening[slot%8];
      if (slot >= DescriptorDwords && state_q == Store && slot_q == 6'(slot))
        completion_q[slot] <= word_q[request_q.address[2]];
      if (slot + 16 < Slots && cc_valid_o && cc_ready_i)
        completion_q[slot] <= completion_q[(slot+16)%Slots];
    end
  end
endmodule
