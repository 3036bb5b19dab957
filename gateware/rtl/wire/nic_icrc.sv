// The running CRC of a frame's invariant bytes, a beat in each cycle and one cycle behind. It
// takes whole lines, so the lanes after the frame must be zero, and count as that many zero bytes.
module nic_icrc
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
(
    input logic clk_i,

    input logic  valid_i,
    input logic  first_i,
    input line_t data_i,

    output logic [31:0] state_o
);
  // The ICRC starts from all ones and covers eight 0xFF bytes in place of the Ethernet header. From
  // a state of zero, which leading zeros leave alone, that is the same as the last four of those.
  function automatic base_header_t variant_fields();
    base_header_t fields = '0;
    fields.source_mac[47:32] = '1;
    fields.ether_type = '1;
    fields.traffic_class = '1;
    fields.time_to_live = '1;
    fields.ip_checksum = '1;
    fields.udp_checksum = '1;
    fields.congestion = '1;
    return fields;
  endfunction

  localparam line_t Ones = line_t'(variant_fields());
  localparam line_t Kept = {512{1'b1}} << 8 * EthernetBytes;

  // The old state acts as if it were added to the line's first four bytes.
  line_t covered;
  assign covered = first_i ? (data_i & Kept) | Ones : data_i ^ line_t'(state_o);

  for (genvar i = 0; i < 32; i++) begin : gen_bit
    localparam line_t Taps = crc_line_taps(5'(i));
    always_ff @(posedge clk_i) if (valid_i) state_o[i] <= ^(covered & Taps);
  end
endmodule
